/** Lets one invocation of a small map do the work of four, so that memory moves in whole vectors. */
import {
  buffersOf,
  construct,
  currentTrace,
  define,
  invocationIndex,
  lanesOf,
  rewriteInto,
  routinesIn,
  simplify,
  splatBits,
  statementsIn,
  traceBeside,
  u32,
  u32x4,
  Value,
  type Access,
  type Kernel,
  type Memory,
  type Reference,
  type Rule,
  type Statement,
  type StatementOf,
  type Type,
} from '@isobit/ir';

export const QUAD = 4;

/**
 * A longer kernel gains little from wider loads, and would be compiled four times over. A few
 * sums and products in their gradual form must still fit.
 */
const MOST_STATEMENTS = 160;

const isOneWord = ({ index, offset }: Access, type: Type): boolean =>
  splatBits(index) === 0 && offset === 0 && lanesOf(type) === 1;

/** Whether it is short and straight, and writes nothing but one word of each output. */
export function suitsQuads(kernel: Kernel): boolean {
  const written = kernel.memories.filter(
    (each) => each.space !== 'buffer' || each.access !== 'input',
  );
  const isWritten = (memory: string): boolean => written.some(({ name }) => name === memory);
  // A buffer that is never touched has no binding to write back to.
  const isStored = ({ name }: Memory): boolean =>
    kernel.body.some((statement) => statement.kind === 'store' && statement.memory === name);
  const isPlain = (statement: Statement): boolean => {
    if (statement.kind === 'store') return isOneWord(statement, statement.value.type);
    if (statement.kind !== 'let') return false;
    const { expression, result } = statement;
    return (
      expression.kind !== 'load' ||
      !isWritten(expression.memory) ||
      isOneWord(expression, result.type)
    );
  };
  const called = routinesIn(kernel.body).flatMap(({ body }) => statementsIn(body));
  return (
    !kernel.workgroupSize &&
    kernel.body.length + called.length <= MOST_STATEMENTS &&
    written.every((each) => 'slot' in each && each.slot * each.stride === 1 && isStored(each)) &&
    kernel.body.every(isPlain) &&
    !called.some((statement) => 'body' in statement)
  );
}

/**
 * Invocation `q` runs those from `4q` to `4q + 3`. The outputs become `storage`, and the caller
 * must treat them as ending at the count.
 */
export function inQuads(kernel: Kernel): Kernel {
  const buffers = buffersOf(kernel);
  const trace = traceBeside(kernel.name, kernel.body);
  const body = trace.block(() => {
    const first = invocationIndex().mul(QUAD).named('first');
    const placeIn = (memory: string): Access => ({ memory, index: first.operand(), offset: 0 });
    // Loads that nothing uses are dropped below.
    const held = new Map(
      buffers
        .filter(({ stride }) => stride === 1)
        .map(({ name, access }): [string, Value<'u32'>[]] => [
          name,
          (access === 'output'
            ? u32x4(0)
            : define('u32x4', { kind: 'load', ...placeIn(name) })
          ).lanes(),
        ]),
    );
    const slotted = buffers.filter((memory) => 'slot' in memory).map(({ name }) => name);
    for (let lane = 0; lane < QUAD; lane++) {
      const index = first.add(lane);
      const { id } = index.operand() as Reference;
      const isOwnWord = ({ memory, index: at, offset }: Access, type: Type): boolean =>
        slotted.includes(memory) ||
        (held.has(memory) && 'id' in at && at.id === id && offset === 0 && lanesOf(type) === 1);
      const rule: Rule = (statement) => {
        if (statement.kind === 'store') {
          held.get(statement.memory)![lane] = new Value<'u32'>(statement.value).bitcast(u32);
          return 'replaced';
        }
        const { expression, result } = statement as StatementOf<'let'>;
        if (expression.kind === 'builtin' && expression.builtin === 'index') return index;
        return expression.kind === 'load' && isOwnWord(expression, result.type)
          ? held.get(expression.memory)![lane].bitcast(result.type as 'u32')
          : define(result.type, expression);
      };
      rewriteInto(trace, kernel.body, rule);
    }
    for (const memory of slotted) {
      const value = construct('u32x4', held.get(memory)!).operand();
      currentTrace().add({ kind: 'store', ...placeIn(memory), value });
    }
  });
  const memories = kernel.memories.map((memory): Memory => {
    const { name, type, stride } = memory;
    return 'slot' in memory ? { space: 'buffer', access: 'storage', name, type, stride } : memory;
  });
  return simplify({ ...kernel, memories, body });
}
