import {
  apply,
  input,
  interpret,
  isNarrow,
  isWide,
  kernel,
  lanesOf,
  OPS,
  output,
  resultType,
  routinesIn,
  scalarOf,
  select,
  statementsIn,
  toBits,
  vectorOf,
  type Kernel,
  type Op,
  type Scalar,
  type Value,
} from '../src/index.ts';

export function randomWords(count: number, seed: number): Uint32Array {
  let state = Math.imul(seed, 0x9e3779b9) | 1;
  return Uint32Array.from({ length: count }, () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.imul(state, 0x2c1b3c6d) ^ (state >>> 15);
  });
}

const FLOAT_EDGES = [0, 0.3, 0.5, 1, 1.5, 2.5, 3, 8388607.5, 2 ** 31, 2 ** 32, Infinity]
  .map((x) => toBits('f32', x))
  .concat(1, 0x7fffff, 0x800000, 0x800001, 0x3f7fffff, 0x4effffff, 0x7f7fffff, 0x7f800001)
  .flatMap((bits) => [bits, bits + 0x80000000]);
const INTEGER_EDGES = [0, 1, 2, 3, 7, 31, 32, 768, 0xffff, 0x1000001, 0x7fffffff, 0x80000000]
  .concat(0x80000081, 0x8000007f, 0x7fffffbf)
  .flatMap((word) => [word, -word >>> 0]);

/** Every pair of edge values, then random words, half of them with close exponents. */
export function operandPairs(scalar: Scalar, random: number): [Uint32Array, Uint32Array] {
  const edges = scalar === 'f32' ? FLOAT_EDGES : INTEGER_EDGES;
  const [a, b] = [randomWords(random, 1), randomWords(random, 2)];
  for (let k = 0; k < random; k += 2) {
    if (scalar !== 'f32') b[k] >>>= k % 31;
    else [a[k], b[k]] = [a[k], b[k]].map((bits) => (bits & 0x87ffffff) + 0x3e000000);
  }
  return [
    Uint32Array.from([...edges.flatMap((edge) => edges.map(() => edge)), ...a]),
    Uint32Array.from([...edges.flatMap(() => edges), ...b]),
  ];
}

export interface Operation {
  op: Op;
  from: Scalar;
  to: Scalar;
}

/** The other types are made into these before `lower` sees them. */
const isWord = (scalar: Scalar): boolean => !isWide(scalar) && !isNarrow(scalar);

export const OPERATIONS: Operation[] = (Object.keys(OPS) as Op[])
  .filter((op) => !OPS[op].native && op !== 'select')
  .flatMap((op) =>
    OPS[op].scalars
      .filter(isWord)
      .flatMap((from) =>
        (OPS[op].yields === 'given'
          ? OPS[op].scalars.filter(isWord).filter((to) => to !== from)
          : [scalarOf(resultType(op, Array(OPS[op].arity).fill(from))!)]
        ).map((to) => ({ op, from, to })),
      ),
  );

/** A kernel that maps two buffers of words, read as `from`, to one of words. */
export function mapKernel(
  from: Scalar,
  lanes: number,
  map: (a: Value<'f32'>, b: Value<'f32'>) => Value,
): Kernel {
  const words = vectorOf('u32', lanes) as 'u32';
  return kernel('map', { a: input(words), b: input(words), out: output(words) }, (p, i) => {
    const [a, b] = [p.a, p.b]
      .slice(0, map.length)
      .map((words) =>
        from === 'bool' ? words.at(i).and(1).eq(1) : words.at(i).bitcast(from),
      ) as Value<'f32'>[];
    const result = map(a, b);
    if (scalarOf(result.type) !== 'bool') return { out: (result as Value<'u32'>).bitcast('u32') };
    return { out: select(result as Value<'bool'>, p.a.at(i).and(0).or(1), 0) };
  });
}

export function operationKernel({ op, from, to }: Operation, lanes = 1): Kernel {
  if (OPS[op].arity > 1) return mapKernel(from, lanes, (a, b) => apply(op, a, b));
  return mapKernel(from, lanes, (a) => {
    if (op === 'convert') return a.to(to);
    if (op === 'bitcast') return a.bitcast(to as 'u32');
    return apply(op, a);
  });
}

export function runMap(mapping: Kernel, a: Uint32Array, b: Uint32Array = a): Uint32Array {
  const out = new Uint32Array(a.length);
  const count = Math.ceil(a.length / lanesOf(mapping.memories[0].type));
  interpret(mapping, { count, buffers: [a, b, out] });
  return out;
}

/** Each operation in a kernel and its routines. */
export function operationsIn(lowered: Kernel) {
  return [lowered, ...routinesIn(lowered.body)]
    .flatMap(({ body }) => statementsIn(body))
    .flatMap((statement) =>
      statement.kind === 'let' && statement.expression.kind === 'op'
        ? [{ ...statement.expression, result: statement.result }]
        : [],
    );
}

/** The first few places where two results differ, for a readable failure. */
export function mismatches(
  actual: ArrayLike<number>,
  expected: ArrayLike<number>,
  operands: ArrayLike<number>[],
): string[] {
  const found = [];
  for (let k = 0; k < expected.length && found.length < 5; k++) {
    if (actual[k] === expected[k]) continue;
    const [got, wanted, ...args] = [actual, expected, ...operands].map((w) => w[k].toString(16));
    found.push(`(${args.join(', ')}) gave ${got}, not ${wanted}`);
  }
  return found;
}
