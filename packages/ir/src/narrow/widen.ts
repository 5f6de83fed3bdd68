/** Takes the narrow types out of a kernel, so that each lane of a value or of memory is one word. */
import { toBits } from '../bits.ts';
import { currentTrace, fail } from '../builder/trace.ts';
import { apply, select, Value } from '../builder/value.ts';
import { hostBufferOf, type HostInterface } from '../host-interface.ts';
import { alias } from '../legalise/derive.ts';
import { bitsOf, floatOf, INFINITY, MAGNITUDE, NAN } from '../maths/float-bits.ts';
import type { Float, Word } from '../maths/lane-wise.ts';
import {
  buffersOf,
  isConstant,
  type Block,
  type Kernel,
  type Operand,
  type Routine,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import type { Op } from '../ops.ts';
import { traceBeside } from '../passes/rewrite.ts';
import { isNarrow, scalarOf, type NarrowType, type NumericType, type Type } from '../types.ts';
import {
  definedReference,
  mapBlocks,
  mapOperands,
  operandsOf,
  routinesIn,
  someStatement,
} from '../walk.ts';
import { bitsOfHalf, halfOfBits, roundToHalf, roundWiderToHalf } from './halves.ts';
import { bitsIn, HALF_INFINITY, HALF_SIGN, narrowValueOf } from './numbers.ts';

const ROUNDED: readonly Op[] = ['add', 'sub', 'mul', 'div', 'sqrt'];

/** The type of 32 bits that holds every value of a narrow one. */
const wideTypeOf = (type: Type): NumericType =>
  type.replace(/(?<=^[fiu])(8|16)/, '32') as NumericType;

const holdsNarrow = (holder: { readonly type: Type } | undefined): boolean =>
  !!holder && isNarrow(holder.type);

const usesHalves = (statement: Statement): boolean =>
  holdsNarrow(definedReference(statement)) || operandsOf(statement).some(holdsNarrow);

/** What memory of a small type keeps of an integer. */
export function wrapped(type: NarrowType, word: Word): Word {
  const spare = 32 - bitsIn(type);
  return type[0] === 'i' ? word.shl(spare).shr(spare) : word.and(0xffffffff >>> spare);
}

/** A NaN keeps its bits. */
export function wideBitsOf(type: NarrowType, bits: number): number {
  if (type[0] !== 'f') return narrowValueOf(scalarOf(type), bits) >>> 0;
  if ((bits & ~HALF_SIGN) <= HALF_INFINITY) return toBits('f32', narrowValueOf('f16', bits));
  return (((bits & HALF_SIGN) << 16) | INFINITY | (bits << 13)) >>> 0;
}

function retyped<O extends Operand>(operand: O): O {
  const { type } = operand;
  if (!isNarrow(type)) return operand;
  if (type[0] !== 'f') fail(`only memory holds a ${type}. Its values are ${wideTypeOf(type)}`);
  const bits = isConstant(operand) && { bits: operand.bits.map((each) => wideBitsOf(type, each)) };
  return { ...operand, type: wideTypeOf(type), ...bits };
}

function converted(x: Float, from: Type, to: Type): Value | undefined {
  if (isNarrow(to)) {
    const isWider = from[0] === 'f' && !from.startsWith('f32');
    return isWider ? roundWiderToHalf(x) : roundToHalf(x.to('f32'));
  }
  if (scalarOf(to) !== 'f32') return undefined;
  const bits = bitsOf(x);
  return floatOf(select(bits.and(MAGNITUDE).gt(INFINITY), NAN, bits));
}

function recast(x: Value, from: Type, to: Type): Value {
  if (![from, to].some((type) => /^[iu]32/.test(type)))
    fail(`cannot bitcast ${from} to ${to}: a half's bits are the low 16 of a u32 or an i32`);
  return isNarrow(to)
    ? halfOfBits((x as Word).bitcast('u32'))
    : bitsOfHalf(x as Float).bitcast(scalarOf(to) as 'u32');
}

/** What stands for an operation on halves, unless the same one on floats does. */
function onFloats({ result, expression }: StatementOf<'let'>): Value | undefined {
  if (expression.kind !== 'op') return undefined;
  const { op, args } = expression;
  const [first, ...rest] = args.map((arg) => new Value<'f32'>(retyped(arg)));
  if (op === 'convert') return converted(first, args[0].type, result.type);
  if (op === 'bitcast') return recast(first, args[0].type, result.type);
  return ROUNDED.includes(op) ? roundToHalf(apply(op, first, ...rest)) : undefined;
}

const routines = new WeakMap<Routine, Routine>();

function widenRoutine(routine: Routine): Routine {
  if (!routines.has(routine)) {
    const { name, parameters, result, body, fast } = routine;
    const isPlain = !parameters.some(holdsNarrow) && !reachesHalves(body);
    routines.set(
      routine,
      isPlain
        ? routine
        : {
            ...routine,
            parameters: parameters.map(retyped),
            result: wideTypeOf(result),
            body: traceBeside(name, body, parameters).block(() => addWidened(body, new Map())),
            fast: typeof fast === 'object' ? widenRoutine(fast) : fast,
          },
    );
  }
  return routines.get(routine)!;
}

const reachesHalves = (block: Block): boolean =>
  [{ body: block }, ...routinesIn(block)].some(({ body }) => someStatement(body, usesHalves));

/** The same statement on wide types. */
function relabelled(original: Statement): Statement {
  const statement = mapOperands(original, retyped);
  if ('variable' in statement) return { ...statement, variable: retyped(statement.variable) };
  if (statement.kind !== 'let') return statement;
  let { expression } = statement;
  if (expression.kind === 'get')
    expression = { ...expression, variable: retyped(expression.variable) };
  if (expression.kind === 'call')
    expression = { ...expression, routine: widenRoutine(expression.routine) };
  return { ...statement, result: retyped(statement.result), expression };
}

/** `small` has the types of the memories that hold small integers. */
function addWidened(block: Block, small: ReadonlyMap<string, NarrowType>): void {
  const trace = currentTrace();
  const { statements } = trace.scope;
  for (const statement of block) {
    const first = statements.length;
    const computed = statement.kind === 'let' && usesHalves(statement) && onFloats(statement);
    const isWrite = statement.kind === 'store' || statement.kind === 'emit';
    if (computed) alias(retyped(statement.result), computed);
    else if (isWrite && small.has(statement.memory)) {
      const value = wrapped(small.get(statement.memory)!, new Value(statement.value));
      trace.add({ ...statement, value: value.operand() });
    } else {
      const widenBlock = (inner: Block): Block => trace.block(() => addWidened(inner, small));
      trace.add(mapBlocks(relabelled(statement), widenBlock));
    }
    const { at } = statement;
    if (!at) continue;
    for (let k = first; k < statements.length; k++) statements[k] = { ...statements[k], at };
  }
}

function hostFor(kernel: Kernel): HostInterface | undefined {
  const { host, uniforms } = kernel;
  const packed = buffersOf(kernel).filter(holdsNarrow);
  const given = host?.composites ?? [];
  const loose = uniforms.filter(
    (uniform) =>
      holdsNarrow(uniform) && !given.some(({ name }) => `${uniform.name}.`.startsWith(`${name}.`)),
  );
  if (packed.length + loose.length === 0) return host;
  return {
    ...host,
    composites: [...given, ...loose.map(({ name, type }) => ({ name, shape: type }))],
    buffers: [
      ...(host?.buffers ?? []).filter(({ name }) => !packed.some((each) => each.name === name)),
      ...packed.map(({ name, type }) => ({
        ...hostBufferOf(kernel, name),
        packed: type as NarrowType,
      })),
    ],
  };
}

const sources = new WeakMap<Kernel, Kernel>();

export const sourceOf = (kernel: Kernel): Kernel | undefined => sources.get(kernel);

/** Gives the kernel itself if it has no narrow type. */
export function widen<K extends Kernel>(kernel: K): K {
  const { name, uniforms, memories, body } = kernel;
  if (![...uniforms, ...memories].some(holdsNarrow) && !reachesHalves(body)) return kernel;
  const small = new Map(
    memories.flatMap(({ name, type }) => (isNarrow(type) && type[0] !== 'f' ? [[name, type]] : [])),
  );
  const host = hostFor(kernel);
  const widened = {
    ...kernel,
    uniforms: uniforms.map((uniform) => ({ ...uniform, type: wideTypeOf(uniform.type) })),
    memories: memories.map((memory) => ({ ...memory, type: wideTypeOf(memory.type) })),
    body: traceBeside(name, body).block(() => addWidened(body, small)),
    ...(host && { host }),
  };
  sources.set(widened, kernel);
  return widened;
}
