/** WGSL for constants and for the expressions that touch no memory. */
import {
  floatLiteral,
  isConstant,
  lanesOf,
  OPS,
  parenthesised,
  scalarOf,
  withScalar,
  wordLiteral,
  type Constant,
  type ExpressionOf,
  type Op,
  type Print,
  type Scalar,
  type Text,
  type Type,
} from '@isobit/ir';
import { call, functionText, LANE_NAMES, recast, typeName } from './spelling.ts';

/** The small functions that a shader has turned out to need, by name. */
export type Helpers = Map<string, string>;

const OPERATORS: Partial<Record<Op, string>> = {
  add: '+',
  sub: '-',
  mul: '*',
  div: '/',
  rem: '%',
  // On bools too: `&&` and `||` are branches to the uniformity analysis, and take no vectors.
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
  nativeDiv: '/',
};

const FUNCTIONS: Partial<Record<Op, string>> = {
  abs: 'abs',
  min: 'min',
  max: 'max',
  floor: 'floor',
  ceil: 'ceil',
  trunc: 'trunc',
  round: 'round',
  countOnes: 'countOneBits',
  leadingZeros: 'countLeadingZeros',
  trailingZeros: 'countTrailingZeros',
  nativeSqrt: 'sqrt',
  nativeRsqrt: 'inverseSqrt',
  nativeExp: 'exp',
  nativeLog: 'log',
  nativePow: 'pow',
  nativeSin: 'sin',
  nativeCos: 'cos',
  nativeAtan2: 'atan2',
  nativeTanh: 'tanh',
};

const SUBGROUP_FUNCTIONS = {
  add: 'subgroupAdd',
  min: 'subgroupMin',
  max: 'subgroupMax',
  exclusiveAdd: 'subgroupExclusiveAdd',
};

const compound = (code: string): Text => ({ code, compound: true });

export function constantText({ type, bits }: Constant, helpers: Helpers): Text {
  const lanes = bits.every((word) => word === bits[0]) ? [bits[0]] : bits;
  const texts = lanes.map((word) => scalarLiteral(scalarOf(type), word, helpers));
  if (bits.length > 1) return call(typeName(type), ...texts.map((code) => ({ code })));
  return { code: texts[0], compound: texts[0].startsWith('-') };
}

function scalarLiteral(scalar: Scalar, word: number, helpers: Helpers): string {
  if (scalar === 'bool') return String(word === 1);
  if (scalar === 'u32') return wordLiteral(word);
  if (scalar === 'i32') return word === 0x80000000 ? 'i32(-2147483648)' : `${word | 0}i`;
  const decimal = floatLiteral(word);
  if (decimal) return `${decimal}f`;
  // A constant expression may not be infinite or NaN, and may lose a subnormal or zero's sign.
  const body = 'return bitcast<f32>(bits ^ params.zero);';
  helpers.set('from_bits', functionText('from_bits(bits: u32) -> f32', [body]));
  return `from_bits(${wordLiteral(word)})`;
}

function guarded(value: Text, type: Type, helpers: Helpers): Text {
  const [spelled, words] = [typeName(type), withScalar(type, 'u32')];
  const name = type === 'f32' ? 'guard' : `guard_${spelled}`;
  const zero = words === 'u32' ? 'params.zero' : `${typeName(words)}(params.zero)`;
  const body = `return ${recast(`${recast('value', type, words)} ^ ${zero}`, words, type)};`;
  helpers.set(name, functionText(`${name}(value: ${spelled}) -> ${spelled}`, [body]));
  return call(name, value);
}

export function operationText(
  { op, args }: ExpressionOf<'op'>,
  type: Type,
  print: Print,
  helpers: Helpers,
): Text {
  const texts = args.map((arg) => print(arg));
  const scalar = scalarOf(type);
  // As a constant expression, `log(0.0)` would not compile.
  if (OPS[op].native && args.every(isConstant)) texts[0] = guarded(texts[0], type, helpers);
  if ((op === 'shl' || op === 'shr') && scalar === 'i32') {
    const count = { ...args[1], type: withScalar(type, 'u32') };
    texts[1] = isConstant(count) ? print(count) : call(typeName(count.type), texts[1]);
  }
  const [a, b] = texts.map(parenthesised);
  if (op === 'xor' && scalar === 'bool') return compound(`${a} != ${b}`);
  if (OPERATORS[op]) return compound(`${a} ${OPERATORS[op]} ${b}`);
  if (FUNCTIONS[op]) return call(FUNCTIONS[op], ...texts);
  switch (op) {
    case 'neg':
      return compound(scalar === 'u32' ? `0u - ${a}` : `-${a}`);
    case 'not':
      return compound(`${scalar === 'bool' ? '!' : '~'}${a}`);
    case 'select':
      return call('select', texts[2], texts[1], texts[0]);
    case 'convert':
      return call(typeName(type), texts[0]);
    case 'bitcast':
      return call(`bitcast<${typeName(type)}>`, texts[0]);
    case 'opaque':
      return guarded(texts[0], type, helpers);
    default:
      throw new Error(`WGSL has no "${op}": lower the kernel before it is printed`);
  }
}

export function shuffleText(
  { args, lanes }: ExpressionOf<'shuffle'>,
  type: Type,
  print: Print,
): Text {
  const available = args.flatMap((source) =>
    Array.from(LANE_NAMES.slice(0, lanesOf(source.type)), (swizzle) => ({ source, swizzle })),
  );
  const isSplat = lanes.every((lane) => lane === lanes[0]);
  const runs: typeof available = [];
  for (const lane of isSplat ? [lanes[0]] : lanes) {
    const { source, swizzle } = available[lane];
    const last = runs.at(-1);
    if (last?.source === source && lanesOf(source.type) > 1) last.swizzle += swizzle;
    else runs.push({ source, swizzle });
  }
  const parts = runs.map(({ source, swizzle }) =>
    swizzle === LANE_NAMES.slice(0, lanesOf(source.type))
      ? print(source)
      : { code: `${parenthesised(print(source))}.${swizzle}` },
  );
  const isWhole = runs[0].swizzle.length === lanes.length;
  return isWhole ? parts[0] : call(typeName(type), ...parts);
}

export function subgroupText(
  { op, args }: ExpressionOf<'subgroup'>,
  type: Type,
  print: Print,
  helpers: Helpers,
  size: () => Text,
): Text {
  const texts = args.map((arg) => print(arg));
  if (op === 'ballot') throw new Error('a ballot has 32 lanes, so it must be lowered first');
  if (op !== 'shuffle') return call(SUBGROUP_FUNCTIONS[op], ...texts);
  const [name, spelt] = [`shuffle_${type}`, typeName(type)];
  // A workgroup's last subgroup may be short, and its missing lanes read as zero.
  const text = functionText(`${name}(value: ${spelt}, lane: u32, size: u32) -> ${spelt}`, [
    'let source = lane & (size - 1u);',
    `return select(${spelt}(), subgroupShuffle(value, source), source < subgroupAdd(1u));`,
  ]);
  helpers.set(name, text);
  return call(name, ...texts, size());
}
