import {
  isConstant,
  lanesOf,
  parenthesised,
  scalarOf,
  toBits,
  vectorOf,
  withScalar,
  type ExpressionOf,
  type Op,
  type Operand,
  type Print,
  type Target,
  type Text,
  type Type,
} from '@isobit/ir';
import { bitcast, LANES, typeName, type Helpers } from './values.ts';

/** What `lower` must do to a kernel before it can be written as GLSL ES 3.00. */
export const GLSL_TARGET: Target = {
  ieee: false,
  lacks: ['mulHigh', 'countOnes', 'leadingZeros', 'trailingZeros'],
};

type Spellings = Partial<Record<Op, string>>;

const OPERATORS: Spellings = {
  add: '+',
  sub: '-',
  mul: '*',
  div: '/',
  nativeDiv: '/',
  rem: '%',
  and: '&',
  or: '|',
  xor: '^',
  shl: '<<',
  shr: '>>',
  eq: '==',
  ne: '!=',
  lt: '<',
  le: '<=',
  gt: '>',
  ge: '>=',
  neg: '-',
  not: '~',
};
const BOOL_OPERATORS: Spellings = { and: '&&', or: '||', xor: '!=', not: '!' };
const BOOL_VECTOR_FUNCTIONS: Spellings = {
  eq: 'equal',
  ne: 'notEqual',
  lt: 'lessThan',
  le: 'lessThanEqual',
  gt: 'greaterThan',
  ge: 'greaterThanEqual',
  xor: 'notEqual',
  not: 'not',
};
const FUNCTIONS: Spellings = {
  abs: 'abs',
  min: 'min',
  max: 'max',
  sqrt: 'sqrt',
  floor: 'floor',
  ceil: 'ceil',
  trunc: 'trunc',
  round: 'roundEven',
  nativeSqrt: 'sqrt',
  nativeRsqrt: 'inversesqrt',
  nativeExp: 'exp',
  nativeLog: 'log',
  nativePow: 'pow',
  nativeSin: 'sin',
  nativeCos: 'cos',
  nativeAtan2: 'atan',
  nativeTanh: 'tanh',
};

export function callText(name: string, args: readonly Text[]): Text {
  return { code: `${name}(${args.map(({ code }) => code).join(', ')})` };
}

export function operationText(
  { op, args }: ExpressionOf<'op'>,
  type: Type,
  print: Print,
  helpers: Helpers,
): Text {
  const texts = args.map(print);
  const from = args[0].type;
  const isBool = scalarOf(type) === 'bool';
  if ((op === 'bitcast' || op === 'convert') && from === type) return texts[0];
  if (op === 'bitcast') return { code: bitcast(texts[0].code, from, type) };
  if (op === 'opaque') return callText(guardFunction(type, helpers), texts);
  // SwiftShader shifts one lane at a time, and any other driver turns this back.
  if (op === 'shl' && scalarOf(type) === 'u32' && isConstant(args[1])) {
    const factor = print({ type, bits: args[1].bits.map((count) => (1 << count) >>> 0) });
    return { code: `${parenthesised(texts[0])} * ${factor.code}`, compound: true };
  }
  if (op === 'select') return selectText(texts, type, helpers);
  if (op === 'convert') {
    if (scalarOf(from) !== 'bool') return callText(typeName(type), texts);
    // Adreno miscompiles int(bool) inside a larger expression.
    const numbers = [1, 0].map((value) =>
      print({ type, bits: Array<number>(lanesOf(type)).fill(toBits(scalarOf(type), value)) }),
    );
    return selectText([texts[0], ...numbers], type, helpers);
  }
  if (isBool && lanesOf(type) > 1) {
    return callText(BOOL_VECTOR_FUNCTIONS[op] ?? logicFunction(op, type, helpers), texts);
  }
  if (FUNCTIONS[op]) return callText(FUNCTIONS[op], texts);
  const operator = (isBool && BOOL_OPERATORS[op]) || OPERATORS[op];
  if (!operator) throw new Error(`GLSL has no ${op}, so the kernel must be lowered first`);
  const [a, b] = texts.map(parenthesised);
  return { code: b === undefined ? `${operator}${a}` : `${a} ${operator} ${b}`, compound: true };
}

function guardFunction(type: Type, helpers: Helpers): string {
  const [name, words] = [typeName(type), withScalar(type, 'u32')];
  const hidden = bitcast(`${bitcast('value', type, words)} ^ zero`, words, type);
  helpers.add(`${name} guard(${name} value) { return ${hidden}; }`);
  return 'guard';
}

function laneByLane(type: Type, lane: (name: string) => string): string {
  return `${typeName(type)}(${Array.from(LANES.slice(0, lanesOf(type)), lane).join(', ')})`;
}

/**
 * A call even for scalars: `?:` on expressions becomes a branch, and in a loop SwiftShader takes
 * time and memory that are exponential in the number of those.
 */
function selectText(args: readonly Text[], type: Type, helpers: Helpers): Text {
  const [name, flags] = [typeName(type), typeName(withScalar(type, 'bool'))];
  const chosen =
    lanesOf(type) === 1 ? 'c ? a : b' : laneByLane(type, (k) => `c.${k} ? a.${k} : b.${k}`);
  helpers.add(`${name} choose(${flags} c, ${name} a, ${name} b) {
  return ${chosen};
}`);
  return callText('choose', args);
}

function logicFunction(op: Op, type: Type, helpers: Helpers): string {
  const [name, vector] = [op === 'and' ? 'both' : 'either', typeName(type)];
  helpers.add(`${vector} ${name}(${vector} a, ${vector} b) {
  return ${laneByLane(type, (k) => `a.${k} ${BOOL_OPERATORS[op]} b.${k}`)};
}`);
  return name;
}

export function shuffleText(shuffle: ExpressionOf<'shuffle'>, type: Type, print: Print): Text {
  const available = shuffle.args.flatMap((source) =>
    Array.from({ length: lanesOf(source.type) }, (_, lane) => ({ source, lane })),
  );
  const runs: { source: Operand; lanes: number[] }[] = [];
  for (const { source, lane } of shuffle.lanes.map((picked) => available[picked])) {
    if (runs.at(-1)?.source === source) runs.at(-1)!.lanes.push(lane);
    else runs.push({ source, lanes: [lane] });
  }
  const parts = runs.map(({ source, lanes }) => swizzleText(source, lanes, print));
  return parts.length === 1 ? parts[0] : callText(typeName(type), parts);
}

function swizzleText(source: Operand, lanes: readonly number[], print: Print): Text {
  const type = vectorOf(scalarOf(source.type), lanes.length);
  if (isConstant(source)) return print({ type, bits: lanes.map((lane) => source.bits[lane]) });
  const text = print(source);
  if (type === source.type && lanes.every((lane, position) => lane === position)) return text;
  if (lanesOf(source.type) === 1) return callText(typeName(type), [text]);
  return { code: `${parenthesised(text)}.${lanes.map((lane) => LANES[lane]).join('')}` };
}
