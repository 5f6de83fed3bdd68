/** Subgroups of 32, through workgroup memory. A device's own have another size, or no fixed lanes. */
import { uniformityOf } from '../analysis/uniformity.ts';
import { construct, u32 } from '../builder/constructors.ts';
import { variable } from '../builder/control.ts';
import { workgroupArray } from '../builder/arrays.ts';
import type { Writable } from '../builder/memory.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, select, Value } from '../builder/value.ts';
import {
  SUBGROUP_SIZE,
  type ExpressionOf,
  type Kernel,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { countedLoop, rewriteInto, traceBeside } from '../passes/rewrite.ts';
import { lanesOf, scalarOf, withScalar } from '../types.ts';
import { statementsIn } from '../walk.ts';

type Word = Value<'u32'>;
type Shared = Writable<'u32'>;

export function usesSubgroups(statement: Statement): boolean {
  if (statement.kind !== 'let') return false;
  const { expression } = statement;
  if (expression.kind === 'builtin') return expression.builtin.startsWith('subgroup');
  return expression.kind === 'subgroup';
}

export function emulateSubgroups(kernel: Kernel): Kernel {
  const trace = traceBeside(kernel.name, kernel.body);
  trace.uniforms.push(...kernel.uniforms);
  trace.memories.push(...kernel.memories);
  const body = trace.block(() => {
    const arrays: Shared[] = [];
    const arrayFor = (word: number): Shared =>
      (arrays[word] ??= workgroupArray(u32, kernel.workgroupSize!, 'lanes'));
    const local = define('u32', { kind: 'builtin', builtin: 'localIndex' });
    rewriteInto(trace, kernel.body, (statement) => {
      if (statement.kind !== 'let' || !usesSubgroups(statement)) return undefined;
      const { expression } = statement;
      if (expression.kind === 'subgroup') return exchange(expression, arrayFor, local);
      const { builtin } = expression as ExpressionOf<'builtin'>;
      return builtin === 'subgroupSize' ? u32(SUBGROUP_SIZE) : local.and(SUBGROUP_SIZE - 1);
    });
  });
  return { ...kernel, memories: trace.memories, body };
}

/**
 * Each word of a vector has an array, all of which is zero between operations. A value is stored in a
 * form for which zero changes nothing, so lanes that are switched off need no mask.
 */
function exchange(
  { op, args }: ExpressionOf<'subgroup'>,
  arrayFor: (word: number) => Shared,
  local: Word,
): Value {
  const trace = currentTrace();
  const { type } = args[0];
  const isSigned = scalarOf(type) === 'i32';
  const isExtreme = op === 'min' || op === 'max';
  const flip = isExtreme ? ((isSigned ? 0x80000000 : 0) ^ (op === 'min' ? ~0 : 0)) >>> 0 : 0;
  const lane = local.and(SUBGROUP_SIZE - 1);
  const first = local.and(~(SUBGROUP_SIZE - 1) >>> 0);
  const own = new Value<'u32'>(args[0]).to('u32');
  const arrays = Array.from({ length: lanesOf(type) }, (_, word) => arrayFor(word));

  function gather(shared: Shared): Word {
    if (op === 'shuffle')
      return shared.at(first.add(new Value<'u32'>(args[1]).and(SUBGROUP_SIZE - 1)));
    const join = (a: Word, b: Word): Word => (isExtreme ? a.max(b) : a.add(b));
    const total = variable(u32(0), 'total');
    const joinFour = (k: Word): void => {
      const words = shared.vectorAt(first.add(k), 4).lanes();
      const counted = words.map((word, step) =>
        op === 'exclusiveAdd' ? select(k.add(step).lt(lane), word, 0) : word,
      );
      total.set(counted.reduce(join, total));
    };
    countedLoop(u32(0), u32(SUBGROUP_SIZE), joinFour, { step: 4 });
    return total.xor(flip);
  }

  const stored = op === 'ballot' ? own.shl(lane) : own.xor(flip);
  arrays.forEach((shared, word) => shared.put(local, stored.lane(word)));
  trace.add({ kind: 'barrier' });
  const words = arrays.map(gather);
  trace.add({ kind: 'barrier' });
  for (const shared of arrays) shared.put(local, 0);
  return construct(withScalar(type, 'u32'), words).to(isSigned ? 'i32' : 'u32');
}

/** Whether a device's own subgroups can run it, if their size makes no odds. */
export function suitsNativeSubgroups(kernel: Kernel): boolean {
  const operations = statementsIn(kernel.body).filter(usesSubgroups) as StatementOf<'let'>[];
  if (operations.length === 0) return true;
  const { divergent } = uniformityOf(kernel);
  return operations.every(
    (statement) =>
      statement.expression.kind !== 'subgroup' ||
      (statement.expression.op !== 'ballot' && !divergent.has(statement)),
  );
}
