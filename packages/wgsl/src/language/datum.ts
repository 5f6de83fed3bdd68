/** The values of WGSL expressions, as the translator holds them. */
import {
  coerce,
  fitsScalar,
  fromBits,
  interpret,
  isConstant,
  lanesOf,
  scalarOf,
  toBits,
  traceBeside,
  Value,
  widen,
  type Constant,
  type Scalar,
} from '@isobit/ir';
import { complain, exceed } from '../errors.ts';
import {
  elementOf,
  irType,
  isAbstract,
  isConstructible,
  isFloat,
  lanesType,
  nameOf,
  partTypes,
  sizeOf,
  withElement,
  type Element,
  type LanesType,
  type WgslType,
} from './types.ts';

/** An `int` is a bigint, and any other lane a number. */
export type Lane = bigint | number;

/** Exactly one of `value`, `lanes` and `parts` is set, as the type decides. */
export interface Datum {
  readonly type: WgslType;
  /** Whether WGSL counts it as a constant expression. A `let` never is, whatever it holds. */
  readonly constant: boolean;
  /** A concrete scalar or vector. */
  readonly value?: Value;
  /** An abstract scalar or vector. */
  readonly lanes?: readonly Lane[];
  /** A matrix's columns, an array's elements or a struct's members. */
  readonly parts?: readonly Datum[];
}

/** Each word of a value is handled by itself, so this bounds the work of one expression. */
const MOST_VALUE_WORDS = 16384;

export function datumOf(value: Value, constant = false): Datum {
  return { type: lanesType(scalarOf(value.type), lanesOf(value.type)), constant, value };
}

export function composite(type: WgslType, parts: readonly Datum[]): Datum {
  return { type, constant: parts.every(({ constant }) => constant), parts };
}

export function leavesOf(datum: Datum): Datum[] {
  return datum.parts ? datum.parts.flatMap(leavesOf) : [datum];
}

/** A value of `type`, with `leaf` giving each scalar or vector in turn. */
export function assemble(type: WgslType, leaf: (type: LanesType) => Datum): Datum {
  if (type.kind === 'lanes') return leaf(type);
  requireValueType(type);
  const parts = partTypes(type).map((part) => assemble(part, leaf));
  return composite(type, parts);
}

export function requireValueType(type: WgslType): void {
  if (!isConstructible(type)) complain(`there is no value of type ${nameOf(type)}`);
  if (sizeOf(type) > MOST_VALUE_WORDS) {
    exceed(`${nameOf(type)} is too large to use whole: the limit is ${MOST_VALUE_WORDS} words`);
  }
}

export function zeroOf(type: WgslType): Datum {
  return assemble(type, ({ scalar, lanes }) => constantOf(scalar, Array<Lane>(lanes).fill(0)));
}

/** A scalar or vector with these lanes, each of which must fit. */
export function constantOf(scalar: Element, numbers: readonly Lane[]): Datum {
  const type = lanesType(scalar, numbers.length);
  const lanes = numbers.map((lane) => {
    const number = scalar === 'int' ? BigInt(lane) : Number(lane);
    if (!fits(scalar, number)) complain(`${lane} does not fit in ${nameOf(lanesType(scalar))}`);
    return number;
  });
  if (isAbstract(scalar)) return { type, constant: true, lanes };
  const bits = lanes.map((lane) => toBits(scalar, lane as number));
  return datumOf(new Value({ type: irType(type), bits }), true);
}

function fits(scalar: Element, lane: Lane): boolean {
  if (typeof lane === 'bigint') return BigInt.asIntN(64, lane) === lane;
  if (isFloat(scalar)) return Number.isFinite(fromBits(scalar, toBits(scalar, lane)));
  return isAbstract(scalar) ? Number.isFinite(lane) : fitsScalar(scalar, lane);
}

/** The lanes of a constant scalar or vector. */
export function lanesIn({ lanes, value }: Datum): readonly Lane[] {
  if (lanes) return lanes;
  const { type, bits } = value!.operand() as Constant;
  return bits.map((word) => fromBits(scalarOf(type), word));
}

/** The number in a constant integer. */
export function integerIn(datum: Datum, what: string): number {
  if (!isInteger(datum.type) || !datum.constant) complain(`${what} must be a constant integer`);
  return Number(lanesIn(datum)[0]);
}

export function isInteger(type: WgslType): boolean {
  return type.kind === 'lanes' && type.lanes === 1 && ['i32', 'u32', 'int'].includes(type.scalar);
}

export function convertsTo(from: Element, to: Element): boolean {
  return from === to || (from === 'int' && to !== 'bool') || (from === 'float' && isFloat(to));
}

/** The type that all of these become with no conversion being written. */
export function commonElement(elements: readonly (Element | undefined)[]): Element | undefined {
  return [...new Set(elements)].find((to) =>
    elements.every((from) => from && to && convertsTo(from, to)),
  );
}

const conversions = new WeakMap<object, Partial<Record<Element, Datum>>>();

/** Changes an abstract value's scalar type. A table is converted once, however often it is used. */
export function withScalarType(datum: Datum, scalar: Element): Datum {
  if (elementOf(datum.type) === scalar) return datum;
  if (!datum.parts) return constantOf(scalar, datum.lanes!);
  const known = conversions.get(datum.parts) ?? {};
  conversions.set(datum.parts, known);
  return (known[scalar] ??= composite(
    withElement(datum.type, scalar),
    datum.parts.map((part) => withScalarType(part, scalar)),
  ));
}

/** `datum` as a `type`, which it must be already unless it is abstract. */
export function expect(datum: Datum, type: WgslType): Datum {
  const [from, to] = [elementOf(datum.type), elementOf(type)];
  const converts = from && to && convertsTo(from, to);
  if (nameOf(converts ? withElement(datum.type, to) : datum.type) !== nameOf(type)) {
    complain(`expected ${nameOf(type)} but found ${nameOf(datum.type)}`);
  }
  return converts ? withScalarType(datum, to) : datum;
}

export function concreteElement(scalar: Element): Scalar {
  return scalar === 'int' ? 'i32' : scalar === 'float' ? 'f32' : scalar;
}

export function concrete(datum: Datum): Datum {
  const scalar = elementOf(datum.type);
  return scalar ? withScalarType(datum, concreteElement(scalar)) : datum;
}

/** The same value as a `let` would hold it. */
export function atRunTime(datum: Datum): Datum {
  return { ...concrete(datum), constant: false };
}

/** Adds what `build` describes to the kernel, or works it out now if all of `inputs` are constant. */
export function computed(inputs: readonly Datum[], build: () => Datum): Datum {
  if (!inputs.every(({ constant }) => constant)) return { ...build(), constant: false };
  const trace = traceBeside('constant', []);
  let [type, words]: [WgslType | undefined, number] = [undefined, 0];
  const body = trace.block(() => {
    const result = build();
    type = result.type;
    for (const { value } of leavesOf(result)) {
      const stored =
        scalarOf(value!.type) === 'bool'
          ? value!.to('u32')
          : (value as Value<'u32'>).bitcast('u32');
      const index = coerce('u32', words).operand();
      trace.add({ kind: 'store', memory: 'out', index, offset: 0, value: stored.operand() });
      words += lanesOf(stored.type);
    }
  });
  const out = new Uint32Array(words);
  const memory = { space: 'buffer', access: 'storage', name: 'out', type: 'u32' } as const;
  const memories = [{ ...memory, stride: 1 }];
  const kernel = widen({ name: 'constant', uniforms: [], memories, body });
  interpret(kernel, { count: 1, buffers: [out] });
  const bits = [...out];
  return assemble(type!, (leaf) =>
    datumOf(new Value({ type: irType(leaf), bits: bits.splice(0, leaf.lanes) }), true),
  );
}

/** The word in a scalar that the IR knows, whether or not WGSL counts it as constant. */
export function knownWord(value: Value): number | undefined {
  const operand = value.operand();
  return isConstant(operand) ? operand.bits[0] : undefined;
}
