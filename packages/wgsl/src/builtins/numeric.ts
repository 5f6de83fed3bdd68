import {
  atan2,
  cos,
  dot,
  exp,
  exp2,
  lanesOf,
  length,
  log,
  log2,
  pow,
  rsqrt,
  scalarOf,
  select,
  shuffle,
  sin,
  tan,
  tanh,
  type Value,
} from '@isobit/ir';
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
import { datumOfMatrix, matrixIn, NUMBERS, refuseOperands } from '../language/operators.ts';
import { isAbstract, nameOf, structType, type LanesType } from '../language/types.ts';
import * as elementary from './elementary.ts';
import { like } from './elementary.ts';
import { builtin, FLOATS, type Builtin, type Float, type Word } from './table.ts';

type Flags = Value<'bool'>;

const ofFloat = (build: (x: Float) => Value | Datum, exactly?: (x: number) => number): Builtin =>
  builtin('T', FLOATS, build, exactly);

const sizeOf = (v: Float): Float => (lanesOf(v.type) === 1 ? v.abs() : length(v));
const lesser = (a: number, b: number): number => (b < a ? b : a);
const greater = (a: number, b: number): number => (a < b ? b : a);

function roundToEven(x: number): number {
  const nearest = Math.round(x);
  return nearest - x === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

/** One of the structs that only built-in functions make. */
export function resultStruct(name: string, members: Record<string, Value>): Datum {
  const parts = Object.values(members).map((value) => datumOf(value));
  const fields = Object.keys(members).map((name, k) => ({ name, type: parts[k].type }));
  return composite(structType(`__${name}_result<${nameOf(parts[0].type)}>`, fields), parts);
}

function cross(a: Float, b: Float): Float {
  const [next, last] = [
    [1, 2, 0],
    [2, 0, 1],
  ].map((lanes) => (v: Float) => shuffle([v], lanes) as Value as Float);
  return next(a)
    .mul(last(b))
    .sub(last(a).mul(next(b)));
}

function refract(incident: Float, normal: Float, ratio: Float): Float {
  const cosine = dot(normal, incident);
  const one = like(ratio, 1);
  const k = one.sub(ratio.mul(ratio).mul(one.sub(cosine.mul(cosine))));
  const bent = incident.mul(ratio).sub(normal.mul(ratio.mul(cosine).add(k.max(0).sqrt())));
  return select(k.lt(0), 0, bent);
}

function smoothstep(low: Float, high: Float, x: Float): Float {
  const t = x.sub(low).div(high.sub(low)).clamp(0, 1);
  return t.mul(t).mul(like(t, 3).sub(t.add(t)));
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
  if (!isShaped || !convertsTo(x.scalar, 'f32') || !convertsTo(power.scalar, 'i32')) {
    refuseOperands(name, args);
  }
  if (args[0].lanes && args[1].constant) {
    const powers = lanesIn(args[1]).map(Number);
    const scaled = args[0].lanes.map((lane, k) => timesPowerOfTwo(Number(lane), powers[k]));
    return constantOf('float', scaled);
  }
  const [value, exponent] = [withScalarType(args[0], 'f32'), withScalarType(args[1], 'i32')];
  return computed(args, () =>
    datumOf(elementary.ldexp(value.value as Float, exponent.value as Word)),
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
  const { acos, acosh, asin, asinh, atan, atanh, cosh, sinh } = elementary;
  const inverses = { acos, acosh, asin, asinh, atan, atanh };
  const unary = { ...inverses, cos, cosh, exp, exp2, log, log2, sin, sinh, tan, tanh };
  const [toRadians, toDegrees] = [Math.PI / 180, 180 / Math.PI];
  // prettier-ignore
  return {
    ...Object.fromEntries(Object.entries(unary).map(([name, build]) => [name, ofFloat(build)])),
    abs: builtin('T', NUMBERS, (x) => ((scalarOf(x.type) as string) === 'u32' ? x : x.abs()), (x) => (x < 0 ? -x : x)),
    min: builtin('TT', NUMBERS, (a, b) => a.min(b), lesser),
    max: builtin('TT', NUMBERS, (a, b) => a.max(b), greater),
    clamp: builtin('TTT', NUMBERS, (x, low, high) => x.clamp(low, high), (x, low, high) => lesser(greater(x, low), high)),
    sign: builtin('T', ['int', 'i32', ...FLOATS], (x) => select(x.gt(0), 1, select(x.lt(0), like(x, -1), 0))),
    saturate: ofFloat((x) => x.clamp(0, 1), (x) => lesser(greater(x, 0), 1)),
    floor: ofFloat((x) => x.floor(), Math.floor),
    ceil: ofFloat((x) => x.ceil(), Math.ceil),
    trunc: ofFloat((x) => x.trunc(), Math.trunc),
    round: ofFloat((x) => x.round(), roundToEven),
    fract: ofFloat((x) => x.sub(x.floor()), (x) => x - Math.floor(x)),
    sqrt: ofFloat((x) => x.sqrt(), Math.sqrt),
    inverseSqrt: ofFloat(rsqrt, (x) => 1 / Math.sqrt(x)),
    radians: ofFloat((x) => x.mul(toRadians), (x) => x * toRadians),
    degrees: ofFloat((x) => x.mul(toDegrees), (x) => x * toDegrees),
    pow: builtin('TT', FLOATS, (x, y) => pow(x, y)),
    atan2: builtin('TT', FLOATS, (y, x) => atan2(y, x)),
    fma: builtin('TTT', FLOATS, (a, b, c) => a.mul(b).add(c), (a, b, c) => a * b + c),
    mix: builtin('TTe', FLOATS, (a, b, t) => a.mul(like(t, 1).sub(t)).add(b.mul(t)), (a, b, t) => a * (1 - t) + b * t),
    step: builtin('TT', FLOATS, (edge, x) => select(edge.le(x), like(x, 1), 0)),
    smoothstep: builtin('TTT', FLOATS, smoothstep),
    modf: ofFloat((x) => resultStruct('modf', { fract: x.sub(x.trunc()), whole: x.trunc() })),
    frexp: ofFloat((x) => {
      const [fract, exponent] = elementary.frexp(x);
      return resultStruct('frexp', { fract, exp: exponent.to('i32') });
    }),
    ldexp: scaleByPower,

    dot: builtin('VV', NUMBERS, (a, b) => dot(a, b)),
    cross: builtin('33', FLOATS, cross),
    length: ofFloat(sizeOf),
    distance: builtin('TT', FLOATS, (a, b) => sizeOf(a.sub(b))),
    normalize: builtin('V', FLOATS, (v) => v.div(length(v))),
    reflect: builtin('VV', FLOATS, (v, normal) => v.sub(normal.mul(dot(normal, v).mul(2)))),
    refract: builtin('VVs', FLOATS, refract),
    faceForward: builtin('VVV', FLOATS, (v, a, b) => select(dot(a, b).lt(0), v, v.neg())),
    transpose: ofMatrix,
    determinant: ofMatrix,

    select: choose,
    all: builtin<Flags>('T', ['bool'], (flags) => flags.lanes().reduce((a, b) => a.and(b))),
    any: builtin<Flags>('T', ['bool'], (flags) => flags.lanes().reduce((a, b) => a.or(b))),
  };
}
