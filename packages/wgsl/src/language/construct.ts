/** Value constructors, conversions and swizzles. */
import {
  construct as join,
  scalarOf,
  shuffle,
  vectorOf,
  type Scalar,
  type Value,
} from '@isobit/ir';
import { complain } from '../errors.ts';
import {
  commonElement,
  composite,
  computed,
  concrete,
  constantOf,
  convertsTo,
  datumOf,
  expect,
  lanesIn,
  requireValueType,
  withScalarType,
  zeroOf,
  type Datum,
  type Lane,
} from './datum.ts';
import { refuseOperands } from './operators.ts';
import {
  elementOf,
  isAbstract,
  isFloat,
  lanesType,
  nameOf,
  partTypes,
  sizeOf,
  withElement,
  type Element,
  type LanesType,
  type MatrixType,
  type WgslType,
} from './types.ts';

/** WGSL saturates at the largest integer that a float can hold. */
const LARGEST_FROM_FLOAT = { i32: 0x7fffff80, u32: 0xffffff00 };

const widthOf = ({ type }: Datum): number => (type.kind === 'lanes' ? type.lanes : NaN);

/** Picks lanes from scalars and vectors of one scalar type, laid end to end. */
export function pickLanes(sources: readonly Datum[], lanes: readonly number[]): Datum {
  if (!sources.every(({ constant }) => constant)) {
    const values = sources.map((source) => concrete(source).value!);
    return datumOf(shuffle(values, lanes));
  }
  if (sources[0].lanes) {
    const all = sources.flatMap(lanesIn);
    const picked = lanes.map((lane) => all[lane]);
    return constantOf(elementOf(sources[0].type)!, picked);
  }
  const values = sources.map(({ value }) => value!);
  return computed(sources, () => datumOf(shuffle(values, lanes)));
}

export function swizzleOf(type: WgslType, letters: string): number[] {
  const names = 'rgba'.includes(letters[0]) ? 'rgba' : 'xyzw';
  const lanes = Array.from(letters, (letter) => names.indexOf(letter));
  const width = type.kind === 'lanes' && type.lanes > 1 ? type.lanes : 0;
  if (lanes.length <= 4 && lanes.every((lane) => lane >= 0 && lane < width)) return lanes;
  return complain(`${nameOf(type)} has no member '${letters}'`);
}

/** A conversion that the shader spells out, as in `u32(x)`. */
function convert(datum: Datum, to: Element): Datum {
  const from = elementOf(datum.type)!;
  if (convertsTo(from, to)) return withScalarType(datum, to);
  if (datum.lanes) return constantOf(to, datum.lanes.map(to === 'bool' ? isSet : saturated(to)));
  return computed([datum], () => {
    const value = datum.value!.to(to as Scalar) as Value<'u32'>;
    const saturates = from === 'f32' && (to === 'i32' || to === 'u32');
    return datumOf(saturates ? value.min(LARGEST_FROM_FLOAT[to]) : value);
  });
}

const isSet = (lane: Lane): number => Number(Number(lane) !== 0);

function saturated(to: Element): (lane: Lane) => number {
  const [lowest, highest] = to === 'i32' ? [-0x80000000, 0x7fffffff] : [0, 0xffffffff];
  return (lane) => Math.min(Math.max(Math.trunc(Number(lane)), lowest), highest) + 0;
}

function constructLanes(type: LanesType, args: readonly Datum[]): Datum {
  if (args.length === 1 && widthOf(args[0]) === type.lanes) return convert(args[0], type.scalar);
  const total = args.reduce((sum, arg) => sum + widthOf(arg), 0);
  const converts = args.every((arg) => convertsTo(elementOf(arg.type)!, type.scalar));
  if (!converts || (total !== type.lanes && total !== 1)) refuseOperands(nameOf(type), args);
  return pickLanes(
    args.map((arg) => withScalarType(arg, type.scalar)),
    Array.from({ length: type.lanes }, (_, lane) => (total === 1 ? 0 : lane)),
  );
}

function constructMatrix(type: MatrixType, args: readonly Datum[]): Datum {
  const { length, element } = type;
  if (args.length === 1) {
    const [{ type: given, parts }] = args;
    if (nameOf(withElement(given, element.scalar)) !== nameOf(type)) return expect(args[0], type);
    return composite(
      type,
      parts!.map((column) => convert(column, element.scalar)),
    );
  }
  const byScalars = args.length === length * element.lanes;
  if (!byScalars && args.length !== length) refuseOperands(nameOf(type), args);
  const column = (k: number): Datum =>
    byScalars
      ? constructLanes(element, args.slice(k * element.lanes, (k + 1) * element.lanes))
      : expect(args[k], element);
  return composite(
    type,
    Array.from({ length }, (_, k) => column(k)),
  );
}

export function construct(type: WgslType, args: readonly Datum[]): Datum {
  requireValueType(type);
  if (args.length === 0) return zeroOf(type);
  if (type.kind === 'lanes') return constructLanes(type, args);
  if (type.kind === 'matrix') return constructMatrix(type, args);
  const wanted = partTypes(type);
  if (args.length !== wanted.length) {
    complain(`${nameOf(type)} takes ${wanted.length} values, not ${args.length}`);
  }
  const parts = args.map((arg, k) => expect(arg, wanted[k]));
  return composite(type, parts);
}

/** `vec3(…)`, `mat2x2(…)` or `array(…)`, whose arguments decide the type. Undefined for other names. */
export function constructInferred(name: string, args: readonly Datum[]): Datum | undefined {
  const sides = /^(?:vec|mat([234])x)([234])$/.exec(name);
  if (!sides && name !== 'array') return undefined;
  const scalar = args.length ? commonElement(args.map(({ type }) => elementOf(type))) : 'int';
  if (!sides) {
    if (args.length === 0) complain('array() needs a type, or at least one element');
    const element = (scalar ? withScalarType(args[0], scalar) : args[0]).type;
    return construct({ kind: 'array', element, length: args.length }, args);
  }
  if (!scalar) return refuseOperands(name, args);
  if (!sides[1]) return construct(lanesType(scalar, Number(sides[2])), args);
  const element = lanesType(
    isAbstract(scalar) ? 'float' : isFloat(scalar) ? scalar : 'f32',
    Number(sides[2]),
  );
  return construct({ kind: 'matrix', element, length: Number(sides[1]) }, args);
}

export function bitcast(type: WgslType, args: readonly Datum[]): Datum {
  const isWords = (each: WgslType): boolean => each.kind === 'lanes' && each.scalar !== 'bool';
  const fits = args.length === 1 && isWords(type) && isWords(args[0].type);
  if (!fits || sizeOf(args[0].type) !== sizeOf(type)) {
    refuseOperands(`bitcast<${nameOf(type)}>`, args);
  }
  const [source] = args;
  const isUnsigned = elementOf(source.type) === 'int' && source.lanes!.every((lane) => lane >= 0);
  const value = (isUnsigned ? withScalarType(source, 'u32') : concrete(source)).value!;
  const to = elementOf(type) as 'u32';
  if (scalarOf(value.type) === to) return datumOf(value, source.constant);
  return computed(args, () => datumOf(fromWords(wordsIn(value as Word), type as LanesType)));
}

type Word = Value<'u32'>;

/** Two halves make a word, with the first in its low bits. */
function wordsIn(value: Word): Word {
  if (!value.type.startsWith('f16')) return value;
  const halves = value.bitcast('u32').lanes();
  const words = halves.flatMap((low, k) => (k % 2 ? [] : low.or(halves[k + 1].shl(16))));
  return join(vectorOf('u32', words.length) as 'u32', words);
}

function fromWords(words: Word, { scalar, lanes }: LanesType): Value {
  if (scalar !== 'f16') return words.bitcast(scalar as 'u32');
  const halves = words
    .bitcast('u32')
    .lanes()
    .flatMap((word) => [word, word.shr(16)]);
  return join(vectorOf('u32', lanes) as 'u32', halves).bitcast(scalar);
}
