/** Lets plain JavaScript use what is written for kernels, with the bits that a kernel would get. */
import {
  currentTrace,
  fromWords,
  Invocation,
  isConstant,
  isTracing,
  lanesOf,
  Matrix,
  scalarOf,
  Trace,
  Value,
  type Operand,
  type Surroundings,
} from '@isobit/ir';

function hostValue(type: Value['type'], bits: readonly number[]): unknown {
  const scalar = scalarOf(type);
  const lanes = fromWords(scalar, bits).map((lane) => (scalar === 'bool' ? lane === 1 : lane));
  if (lanesOf(type) === 1) return lanes[0];
  const vector = new Value({ type, bits });
  lanes.forEach((value, k) => {
    Object.defineProperty(vector, 'xyzw'[k], { value, enumerable: true });
    Object.defineProperty(vector, 'rgba'[k], { value });
  });
  return Object.defineProperty(vector, Symbol.iterator, { value: () => lanes.values() });
}

function mapResult(result: unknown, map: (value: Value) => unknown): unknown {
  if (result instanceof Value) return map(result);
  const inner = (part: unknown): unknown => mapResult(part, map);
  if (result instanceof Matrix) return new Matrix(result.columns.map(inner) as never);
  if (Array.isArray(result)) return result.map(inner);
  if (Object.getPrototypeOf(result ?? 0) !== Object.prototype) return result;
  return Object.fromEntries(Object.entries(result!).map(([key, part]) => [key, inner(part)]));
}

/** In a kernel this is just `compute()`. Outside one, scalars come back as numbers. */
export const evaluate = <R>(compute: () => R): R =>
  isTracing() ? compute() : evaluateNow(compute);

export function evaluateNow<R>(compute: () => R): R {
  const operands = new Map<Value, Operand>();
  let result!: R;
  const trace = new Trace(isTracing() ? currentTrace().name : '(none)');
  const body = trace.block(() => {
    mapResult((result = compute()), (value) => (operands.set(value, value.operand()), value));
  });
  let wordsOf: (operand: Operand) => readonly number[];
  const observe: Surroundings['observe'] = (statement, lookUp) => {
    if (statement === body.at(-1)) wordsOf = lookUp;
  };
  new Invocation({ observe } as Surroundings).run(body);
  return mapResult(result, (value) => {
    const operand = operands.get(value)!;
    return hostValue(value.type, isConstant(operand) ? operand.bits : wordsOf(operand));
  }) as R;
}
