import * as ir from '@isobit/ir';
import { roundToEven, select, type Value } from '@isobit/ir';
import {
  commonElement,
  composite,
  computed,
  concreteElement,
  constantOf,
  convertsTo,
  datumOf,
  lanesIn,
  withScalarType,
  type Datum,
} from '../language/datum.ts';
import { timesPowerOfTwo } from '../language/literals.ts';
import {
  datumOfMatrix,
  floatTypeOf,
  matrixIn,
  NUMBERS,
  refuseOperands,
} from '../language/operators.ts';
import { isAbstract, nameOf, structType, type LanesType } from '../language/types.ts';
import { builtin, FLOATS, type Builtin, type Float } from './table.ts';

type Flags = Value<'bool'>;

const ofFloat = (build: (x: Float) => Value | Datum, exactly?: (x: number) => number): Builtin =>
  builtin('T', FLOATS, build, exactly);

const lesser = (a: number, b: number): number => (b < a ? b : a);
const greater = (a: number, b: number): number => (a < b ? b : a);

/** One of the structs that only built-in functions make. */
export function resultStruct(name: string, members: Record<string, Value>): Datum {
  const parts = Object.values(members).map((value) => datumOf(value));
  const fields = Object.keys(members).map((name, k) => ({ name, type: parts[k].type }));
  return composite(structType(`__${name}_result<${nameOf(parts[0].type)}>`, fields), parts);
}

const choose: Builtin = (name, args) => {
  const types = args.map(({ type }) => type as LanesType);
  const isShaped = args.length === 3 && types.every(({ kind }) => kind === 'lanes');
  const common = isShaped && commonElement([types[0].scalar, types[1].scalar]);
  const lanes = types[0]?.lanes;
  const matches = common && types[1].lanes === lanes && [1, lanes].includes(types[2].lanes);
  if (!matches || types[2].scalar !== 'bool') return refuseOperands(name, args);
  const condition = args[2];
  const scalar = condition.constant ? common : concreteElement(common);
  const sides = args.slice(0, 2).map((side) => withScalarType(side, scalar));
  if (!isAbstract(scalar)) {
    const [reject, accept] = sides.map(({ value }) => value as Float);
    return computed(args, () => datumOf(select(condition.value as Flags, accept, reject)));
  }
  const flags = lanesIn(condition).map(Number);
  const picked = sides[0].lanes!.map((_, k) => sides[flags[k] ?? flags[0]].lanes![k]);
  return constantOf(scalar, picked);
};

const scaleByPower: Builtin = (name, args) => {
  const [x, power] = args.map(({ type }) => type as LanesType);
  const isShaped = args.length === 2 && x.kind === 'lanes' && power.lanes === x.lanes;
  const scalar = floatTypeOf(...args);
  if (!isShaped || !convertsTo(x.scalar, scalar) || !convertsTo(power.scalar, 'i32')) {
    refuseOperands(name, args);
  }
  if (args[0].lanes && args[1].constant) {
    const powers = lanesIn(args[1]).map(Number);
    const scaled = args[0].lanes.map((lane, k) => timesPowerOfTwo(Number(lane), powers[k]));
    return constantOf('float', scaled);
  }
  const [value, exponent] = [withScalarType(args[0], scalar), withScalarType(args[1], 'i32')];
  return computed(args, () =>
    datumOf(ir.ldexp(value.value as Float, exponent.value as Value<'i32'>)),
  );
};

const ofMatrix: Builtin = (name, args) => {
  const type = args.length === 1 ? args[0].type : undefined;
  const fits =
    type?.kind === 'matrix' && (name === 'transpose' || type.length === type.element.lanes);
  if (!fits) refuseOperands(name, args);
  return computed(args, () => {
    const matrix = matrixIn(args[0]);
    return name === 'transpose' ? datumOfMatrix(matrix.transpose()) : datumOf(matrix.determinant());
  });
};

export function numericBuiltins(): Record<string, Builtin> {
  // prettier-ignore
  return {
    acos: ofFloat(ir.acos), acosh: ofFloat(ir.acosh), cos: ofFloat(ir.cos), cosh: ofFloat(ir.cosh),
    asin: ofFloat(ir.asin), asinh: ofFloat(ir.asinh), sin: ofFloat(ir.sin), sinh: ofFloat(ir.sinh),
    atan: ofFloat(ir.atan), atanh: ofFloat(ir.atanh), tan: ofFloat(ir.tan), tanh: ofFloat(ir.tanh),
    exp: ofFloat(ir.exp), exp2: ofFloat(ir.exp2), log: ofFloat(ir.log), log2: ofFloat(ir.log2),
    abs: builtin<Float>('T', NUMBERS, ir.abs, (x) => (x < 0 ? -x : x)),
    min: builtin<Float>('TT', NUMBERS, ir.min, lesser),
    max: builtin<Float>('TT', NUMBERS, ir.max, greater),
    clamp: builtin<Float>('TTT', NUMBERS, ir.clamp, (x, low, high) => lesser(greater(x, low), high)),
    sign: builtin<Float>('T', ['int', 'i32', ...FLOATS], ir.sign),
    saturate: ofFloat(ir.saturate, (x) => lesser(greater(x, 0), 1)),
    floor: ofFloat(ir.floor, Math.floor),
    ceil: ofFloat(ir.ceil, Math.ceil),
    trunc: ofFloat(ir.trunc, Math.trunc),
    round: ofFloat(ir.round, roundToEven),
    fract: ofFloat(ir.fract, (x) => x - Math.floor(x)),
    sqrt: ofFloat(ir.sqrt, Math.sqrt),
    inverseSqrt: ofFloat(ir.inverseSqrt, (x) => 1 / Math.sqrt(x)),
    radians: ofFloat(ir.radians, (x) => x * (Math.PI / 180)),
    degrees: ofFloat(ir.degrees, (x) => x * (180 / Math.PI)),
    pow: builtin<Float>('TT', FLOATS, ir.pow),
    atan2: builtin<Float>('TT', FLOATS, ir.atan2),
    fma: builtin<Float>('TTT', FLOATS, ir.fma, (a, b, c) => a * b + c),
    mix: builtin<Float>('TTe', FLOATS, ir.mix, (a, b, t) => a * (1 - t) + b * t),
    step: builtin<Float>('TT', FLOATS, ir.step),
    smoothstep: builtin<Float>('TTT', FLOATS, ir.smoothstep),
    modf: ofFloat((x) => resultStruct('modf', ir.modf(x))),
    frexp: ofFloat((x) => resultStruct('frexp', ir.frexp(x))),
    ldexp: scaleByPower,

    dot: builtin<Float>('VV', NUMBERS, ir.dot),
    cross: builtin('33', FLOATS, ir.cross),
    length: ofFloat(ir.length),
    distance: builtin<Float>('TT', FLOATS, ir.distance),
    normalize: builtin<Float>('V', FLOATS, ir.normalize),
    reflect: builtin<Float>('VV', FLOATS, ir.reflect),
    refract: builtin<Float>('VVs', FLOATS, ir.refract),
    faceForward: builtin<Float>('VVV', FLOATS, ir.faceForward),
    transpose: ofMatrix,
    determinant: ofMatrix,

    select: choose,
    all: builtin('T', ['bool'], ir.all),
    any: builtin('T', ['bool'], ir.any),
  };
}
