/** The built-in functions that work on bits, and those that pack vectors into words. */
import {
  construct,
  dot,
  f32x2,
  packHalves,
  scalarOf,
  select,
  u32,
  unpackHalves,
  vectorOf,
  type Value,
} from '@isobit/ir';
import type { Element } from '../language/types.ts';
import { like } from './elementary.ts';
import { builtin, type Builtin, type Float, type Word } from './table.ts';

type Integer = 'i32' | 'u32';

const WORDS: readonly Element[] = ['i32', 'u32'];
const ALL_ONES = 0xffffffff;

const isSigned = ({ type }: Value): boolean => scalarOf(type) === 'i32';
const asTypeOf = (model: Value, word: Value): Word => word.to(scalarOf(model.type)) as Word;

/** Works on the bits as `u32`, and gives the result the first argument's type. */
function onBits(pattern: string, build: (...words: Word[]) => Word): Builtin {
  return builtin<Word>(pattern, WORDS, (...args) =>
    asTypeOf(args[0], build(...args.map((arg) => arg.to('u32')))),
  );
}

function firstLeadingBit(x: Word): Word {
  const differing = isSigned(x) ? x.xor(x.shr(31)) : x;
  return like(x, 31).sub(differing.leadingZeros());
}

function reverseBits(x: Word): Word {
  return [0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff].reduce(
    (bits, mask, k) =>
      bits
        .shr(1 << k)
        .and(mask)
        .or(bits.and(mask).shl(1 << k)),
    x,
  );
}

/** The part of a field that lies inside a word. */
function fieldOf(offset: Word, count: Word): [start: Word, width: Word] {
  const start = offset.min(32);
  return [start, count.min(u32(32).sub(start))];
}

function extractBits(x: Word, offset: Word, count: Word): Word {
  const [start, width] = fieldOf(offset, count);
  const below = u32(32).sub(width);
  return select(width.eq(0), 0, x.shl(asTypeOf(x, below.sub(start))).shr(asTypeOf(x, below)));
}

function insertBits(x: Word, bits: Word, offset: Word, count: Word): Word {
  const [start, width] = fieldOf(offset, count);
  const mask = select(width.eq(0), 0, u32(ALL_ONES).shr(u32(32).sub(width)).shl(start));
  return x.and(mask.not()).or(bits.shl(start).and(mask));
}

/** The low bits of each lane, side by side from the lowest. */
function pack(integers: Value): Word {
  const lanes = (integers as Word).to('u32').lanes();
  const width = 32 / lanes.length;
  const fields = lanes.map((lane, k) => lane.and((1 << width) - 1).shl(k * width));
  return fields.reduce((word, field) => word.or(field));
}

function unpack(word: Word, scalar: Integer, lanes: number): Word {
  const [type, width] = [vectorOf(scalar, lanes) as 'u32', 32 / lanes];
  const above = Array.from({ length: lanes }, (_, k) => 32 - width * (k + 1));
  return construct(type, [word])
    .shl(construct(type, above))
    .shr(32 - width);
}

function normalised(scalar: Integer, lanes: 2 | 4): Record<string, Builtin> {
  const [lowest, levels] = scalar === 'i32' ? [-1, 31 / lanes] : [0, 32 / lanes];
  const scale = (1 << Math.floor(levels)) - 1;
  const format = `${lanes}x${32 / lanes}${scalar === 'i32' ? 's' : 'u'}norm`;
  return {
    [`pack${format}`]: builtin(`${lanes}`, ['f32'], (v) =>
      pack(v.clamp(lowest, 1).mul(scale).add(0.5).floor().to(scalar)),
    ),
    [`unpack${format}`]: builtin<Word>('1', ['u32'], (word) =>
      unpack(word, scalar, lanes).to('f32').div(scale).max(lowest),
    ),
  };
}

function bytes(scalar: Integer): Record<string, Builtin> {
  const [format, lowest] = scalar === 'i32' ? ['I8', -128] : ['U8', 0];
  return {
    [`pack4x${format}`]: builtin('4', [scalar], pack),
    [`pack4x${format}Clamp`]: builtin('4', [scalar], (v) => pack(v.clamp(lowest, lowest + 255))),
    [`unpack4x${format}`]: builtin<Word>('1', ['u32'], (word) => unpack(word, scalar, 4)),
    [`dot4${format}Packed`]: builtin<Word>('11', ['u32'], (a, b) =>
      dot(unpack(a, scalar, 4), unpack(b, scalar, 4)),
    ),
  };
}

function quantise(v: Float): Value {
  const lanes = v.lanes().map((lane) => unpackHalves(packHalves(f32x2(lane, 0))).x);
  return construct(v.type, lanes);
}

export function bitBuiltins(): Record<string, Builtin> {
  return {
    countOneBits: onBits('T', (x) => x.countOnes()),
    countLeadingZeros: onBits('T', (x) => x.leadingZeros()),
    countTrailingZeros: onBits('T', (x) => x.trailingZeros()),
    firstTrailingBit: onBits('T', (x) => select(x.eq(0), ALL_ONES, x.trailingZeros())),
    firstLeadingBit: builtin('T', WORDS, firstLeadingBit),
    reverseBits: onBits('T', reverseBits),
    extractBits: builtin('Tuu', WORDS, extractBits),
    insertBits: onBits('TTuu', insertBits),
    ...normalised('u32', 4),
    ...normalised('i32', 4),
    ...normalised('u32', 2),
    ...normalised('i32', 2),
    ...bytes('u32'),
    ...bytes('i32'),
    pack2x16float: builtin<Value<'f32x2'>>('2', ['f32'], (pair) => packHalves(pair)),
    unpack2x16float: builtin<Word>('1', ['u32'], (word) => unpackHalves(word)),
    quantizeToF16: builtin('T', ['f32'], quantise),
  };
}
