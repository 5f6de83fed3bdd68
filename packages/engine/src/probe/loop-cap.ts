/**
 * llvmpipe and lavapipe give a shader one budget of iterations for all its loops, shared by the
 * invocations that run side by side. Once it is spent, each loop ends after one round. So a kernel
 * can tell that it was cut short by trying one more loop at its end, and its own loops pay nothing.
 */
import {
  apply,
  isConstant,
  kernel,
  output,
  range,
  u32,
  variable,
  type Block,
  type Device,
  type Value,
} from '@isobit/ir';
import { installFor, lowerFor } from '../plans/planner.ts';
import { runOnce } from './run-once.ts';

const PROBED_ITERATIONS = 70_000;
const TRIAL_ITERATIONS = 3;

/** How many of `wanted` iterations the driver runs, in a form that it cannot work out beforehand. */
function iterationsRun(wanted: number): Value<'u32'> {
  const [bound, one] = [wanted, 1].map((word) => apply<'u32'>('opaque', u32(word)));
  const done = variable(u32(0), 'iterations');
  range(0, bound, () => done.set(done.add(one)));
  return done.get();
}

export function isLoopBudgetSpent(): Value<'bool'> {
  return iterationsRun(TRIAL_ITERATIONS).ne(TRIAL_ITERATIONS);
}

/** The number of iterations at which a shader language's driver stops a loop, if it does. */
export async function findLoopCap(device: Device): Promise<number | undefined> {
  const { target } = device.info;
  if (target.ieee) return undefined;
  await installFor(target);
  const longLoop = kernel('longLoop', { out: output(u32, { slot: 4 }) }, () => ({
    out: iterationsRun(PROBED_ITERATIONS),
  }));
  const [reached] = await runOnce(device, lowerFor(longLoop, target, {}), 1, [new Uint32Array(4)]);
  return reached < PROBED_ITERATIONS ? reached : undefined;
}

/** The most iterations that one invocation can spend in a block: infinite unless bounds are literal. */
export function mostIterations(block: Block): number {
  let total = 0;
  for (const statement of block) {
    if (statement.kind === 'loop') return Infinity;
    if (statement.kind === 'if')
      total += mostIterations(statement.accept) + mostIterations(statement.reject);
    if (statement.kind === 'let' && statement.expression.kind === 'call')
      total += mostIterations(statement.expression.routine.body);
    if (statement.kind !== 'for') continue;
    const { from, to, step, body } = statement;
    if (!isConstant(to) || to.bits[0] + step > 0x100000000) return Infinity;
    const span = Math.max(to.bits[0] - (isConstant(from) ? from.bits[0] : 0), 0);
    // The round that finds the loop finished counts too.
    total += (Math.ceil(span / step) + 1) * (1 + mostIterations(body));
  }
  return total;
}
