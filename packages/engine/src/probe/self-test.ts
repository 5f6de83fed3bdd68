import type { Device, LowerOptions, Op, Target } from '@isobit/ir';
import { installFor, lowerFor } from '../plans/planner.ts';
import { selfTestKernelOf, type WrongAnswer } from './self-test-kernel.ts';
import { findLoopCap } from './loop-cap.ts';
import { runOnce } from './run-once.ts';

/** What the self-test found, and how kernels must be lowered for this device. */
export interface Verdict {
  /** Whether the device, lowered as below, gave every known answer. */
  readonly exact: boolean;
  /** What failed and what was done about it. Empty when nothing did. */
  readonly findings: readonly string[];
  readonly softFloat: boolean;
  readonly target: Target;
}

/** Runs known answers on a device. It leaves the device alive, with nothing allocated. */
export async function selfTest(device: Device, options: LowerOptions): Promise<Verdict> {
  const [verdict, loopCap] = await Promise.all([
    findWorkarounds(device, options),
    findLoopCap(device),
  ]);
  if (loopCap === undefined) return verdict;
  const finding = `it stops a shader's loops after ${loopCap} iterations, so a kernel that needs more is an error`;
  const target = { ...verdict.target, loopCap };
  return { ...verdict, target, findings: [...verdict.findings, finding] };
}

/** Asks again, with one more workaround each time, until all is right or nothing is left to try. */
async function findWorkarounds(
  device: Device,
  { flush, guard, softFloat = false }: LowerOptions,
): Promise<Verdict> {
  const { kernel, count, contents, mark } = selfTestKernelOf(Boolean(flush));
  const findings: string[] = [];
  let { target } = device.info;
  for (;;) {
    await installFor(target);
    const lowered = lowerFor(kernel, target, { flush, guard, softFloat });
    const missed = mark(await runOnce(device, lowered, count, contents));
    const wrong = missed.filter(({ question }) => target.ieee || !question.isOptional);
    if (missed.length === 0 && !(target.ieee || flush || softFloat))
      target = { ...target, keepsSubnormals: true };
    if (wrong.length === 0) return { exact: true, findings, softFloat, target };

    // Floats are lowered with the help of integers, so those are put right first.
    const integers = wrong.filter(({ isFloat }) => !isFloat);
    const suspects = nextSuspects(integers, target);
    for (const [op, { description }] of suspects)
      findings.push(`${description}, so ${op} is built from other operations`);
    if (suspects.size > 0) {
      target = { ...target, lacks: [...target.lacks, ...suspects.keys()] };
    } else if (integers.length === 0 && !(softFloat && !target.ieee)) {
      findings.push(`${wrong[0].description}, so floats are computed with integers`);
      [softFloat, target] = [true, { ...target, ieee: false }];
    } else {
      const [{ description }] = integers.length > 0 ? integers : wrong;
      findings.push(`${description}, and there is no way round that`);
      return { exact: false, findings, softFloat, target };
    }
  }
}

/** The operations to stop using, each with the first wrong answer that points to it. */
function nextSuspects(wrong: readonly WrongAnswer[], { lacks }: Target): Map<Op, WrongAnswer> {
  const suspects = new Map<Op, WrongAnswer>();
  for (const answer of wrong) {
    const op = answer.question.suspects.find((suspect) => !lacks.includes(suspect));
    if (op && !suspects.has(op)) suspects.set(op, answer);
  }
  return suspects;
}
