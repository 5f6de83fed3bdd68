/** Computes a map inside the kernel that reads it, so that its output never goes through memory. */
import { isMap, isWidenable, ownIndexTest } from '../analysis/maps.ts';
import { construct } from '../builder/constructors.ts';
import { currentTrace, Trace } from '../builder/trace.ts';
import { coerce, define, select, shuffle, Value } from '../builder/value.ts';
import {
  isConstant,
  memoryNamed,
  type Block,
  type Expression,
  type Kernel,
  type Operand,
  type Routine,
  type StatementOf,
} from '../nodes.ts';
import { isWide, lanesOf, scalarOf, vectorOf, type Type } from '../types.ts';
import { mapOperands, statementsIn } from '../walk.ts';
import { rewriteInto, traceBeside, type Rule } from './rewrite.ts';
import { tidy } from './simplify.ts';

/** Past this many copied statements, compiling costs more than the memory traffic that is saved. */
const MOST_STATEMENTS = 1500;

type Word = Value<'u32'>;

export interface Fused {
  /**
   * Its buffers are the reader's less the fused input, and then the map's inputs. Its uniforms are
   * the reader's, the map's, the map's count and the fused input's length.
   */
  readonly kernel: Kernel;
  /** What the map's inputs and uniforms are now called. */
  readonly names: ReadonlyMap<string, string>;
}

/**
 * `reader`, with its `input` replaced by the output of `map`, or nothing if that cannot be done.
 * The map must cover all of that input. `staysInRange` promises that no load passes its end.
 */
export function fuse(
  map: Kernel,
  reader: Kernel,
  input: string,
  staysInRange: boolean,
): Fused | undefined {
  if (!isMap(map)) return undefined;
  const { stride } = memoryNamed(reader, input);
  const simpleReader = tidy(reader);
  if (!canReplaceLoads(map, simpleReader, input)) return undefined;

  const trace = traceBeside(`${map.name}+${reader.name}`, simpleReader.body);
  trace.uniforms.push(...reader.uniforms);
  trace.memories.push(...simpleReader.memories.filter(({ name }) => name !== input));
  const names = new Map<string, string>();
  const renamed = <T extends { readonly name: string }>(declaration: T): T => {
    names.set(declaration.name, trace.freeName(`${map.name}_${declaration.name}`));
    return { ...declaration, name: names.get(declaration.name)! };
  };
  for (const uniform of map.uniforms) trace.uniforms.push(renamed(uniform));
  for (const memory of map.memories) if (!('slot' in memory)) trace.memories.push(renamed(memory));
  const [count, length] = [`${map.name}_count`, `${input}_length`].map((wanted) => {
    const uniform = trace.freeName(wanted);
    trace.uniforms.push({ name: uniform, type: 'u32' });
    return (): Word => define('u32', { kind: 'uniform', uniform });
  });

  const rule: Rule = (statement) => {
    if (statement.kind !== 'let') return undefined;
    const { expression, result } = statement;
    if (!('memory' in expression) || expression.memory !== input) return undefined;
    if (expression.kind !== 'load') return length();
    const [first, lanes] = [new Value<'u32'>(expression.index), lanesOf(result.type)];
    const width = stride === 1 ? lanes : 1;
    const element = evaluateMap({ map, names, count }, first, width);
    const picked = shuffle([element], countFrom(expression.offset, lanes)) as Value<'u32'>;
    const scalar = scalarOf(result.type) as 'u32';
    const value = scalarOf(picked.type) === scalar ? picked : picked.bitcast(scalar);
    if (staysInRange) return value;
    const exists = offsets(width).lt(length().sub(first.min(length())));
    return select(exists, value, coerce(value.type, 0));
  };
  const body = trace.block(() => rewriteInto(trace, simpleReader.body, rule));
  const { name, uniforms, memories } = trace;
  const { workgroupSize, anyOrder, grid } = reader;
  const normalFloats = map.normalFloats && reader.normalFloats;
  const fused = { name, uniforms, memories, body, workgroupSize, normalFloats, anyOrder, grid };
  return { kernel: fused, names };
}

function canReplaceLoads(map: Kernel, reader: Kernel, input: string): boolean {
  const { stride } = memoryNamed(reader, input);
  const fits = statementsIn(reader.body).flatMap((statement) => {
    if (statement.kind !== 'let' || statement.expression.kind !== 'load') return [];
    const { memory, offset } = statement.expression;
    if (memory !== input) return [];
    const stored = (map.body.at(-1) as StatementOf<'store'>).value.type;
    if (isWide(stored) || isWide(statement.result.type))
      return offset === 0 && stored === statement.result.type;
    const isInOneElement = offset + lanesOf(statement.result.type) <= stride;
    return isInOneElement || (stride === 1 && offset === 0 && isWidenable(map.body));
  });
  return (
    stride === map.memories.find((memory) => 'slot' in memory)!.stride &&
    fits.every(Boolean) &&
    fits.length * map.body.length <= MOST_STATEMENTS
  );
}

const countFrom = (first: number, length: number): number[] =>
  Array.from({ length }, (_, k) => first + k);
const offsets = (width: number): Word =>
  new Value({ type: vectorOf('u32', width), bits: countFrom(0, width) });
const widened = (type: Type, width: number): Type =>
  width === 1 ? type : vectorOf(scalarOf(type), width);

interface Inlining {
  readonly map: Kernel;
  readonly names: ReadonlyMap<string, string>;
  count(): Word;
}

/** The map's output at `first`. With a `width` above 1, its next outputs are in the later lanes. */
function evaluateMap({ map, names, count }: Inlining, first: Word, width: number): Value {
  const isOwnIndex = ownIndexTest(map.body);
  return evaluate(map.body, width, new Map(), (expression, type, valueOf) => {
    const everywhere = (value: Value): Value => coerce(widened(type, width), value);
    if (expression.kind === 'builtin')
      return expression.builtin === 'index' ? offsets(width).add(first) : everywhere(count());
    if (expression.kind === 'uniform')
      return everywhere(define(type, { ...expression, uniform: names.get(expression.uniform)! }));
    if (!('memory' in expression)) return undefined;
    const moved = { ...expression, memory: names.get(expression.memory)! };
    if (moved.kind !== 'load') return everywhere(define(type, moved));
    const loadAt = (loaded: Type, index: Value): Value =>
      define(loaded, { ...moved, index: index.operand() });
    if (
      isOwnIndex(moved.index) &&
      (width === 1 || memoryNamed(map, expression.memory).stride === 1)
    )
      return loadAt(widened(type, width), first);
    const indices = width === 1 ? [valueOf(moved.index)] : valueOf(moved.index).lanes();
    return construct(
      widened(type, width),
      indices.map((index) => loadAt(type, index)),
    );
  });
}

type Special = (
  expression: Expression,
  type: Type,
  valueOf: (operand: Operand) => Value,
) => Value | undefined;

/** Copies straight-line code into the current trace, and gives what its last statement stores or returns. */
function evaluate(
  body: Block,
  width: number,
  values: Map<number, Value>,
  special?: Special,
): Value {
  const valueOf = (operand: Operand): Value =>
    isConstant(operand)
      ? coerce(widened(operand.type, width), new Value(operand))
      : values.get(operand.id)!;
  for (const statement of body.slice(0, -1) as StatementOf<'let'>[]) {
    const { result } = statement;
    const copy = (): Value => {
      const { expression } = mapOperands(statement, (operand) =>
        valueOf(operand).operand(),
      ) as StatementOf<'let'>;
      return define(
        widened(result.type, width),
        expression.kind === 'call' && width > 1
          ? { ...expression, routine: wideRoutine(expression.routine, width) }
          : expression,
      );
    };
    values.set(result.id, special?.(statement.expression, result.type, valueOf) ?? copy());
  }
  return valueOf((body.at(-1) as StatementOf<'store'>).value);
}

const wideRoutines = new WeakMap<Routine, Routine[]>();

function wideRoutine(routine: Routine, width: number): Routine {
  const byWidth = wideRoutines.get(routine) ?? [];
  wideRoutines.set(routine, byWidth);
  if (byWidth[width]) return byWidth[width];
  const trace = new Trace(`${routine.name}_x${width}`);
  const parameters = routine.parameters.map(({ name, type }) => ({
    ...trace.reference(widened(type, width)),
    name,
  }));
  const values = new Map(routine.parameters.map(({ id }, k) => [id, new Value(parameters[k])]));
  const body = trace.block(() =>
    currentTrace().add({ kind: 'return', value: evaluate(routine.body, width, values).operand() }),
  );
  const { result, fast } = routine;
  return (byWidth[width] = {
    ...routine,
    name: trace.name,
    parameters,
    result: widened(result, width),
    body,
    fast: typeof fast === 'object' ? wideRoutine(fast, width) : fast,
  });
}
