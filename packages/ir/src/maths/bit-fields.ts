/** The bits of `i32` and `u32`, lane by lane. */
import { coerce, select, type Like, type Value } from '../builder/value.ts';
import { isWide, scalarOf, type IntegerType, type LongType } from '../types.ts';
import { alike, inline, INTEGERS } from './arguments.ts';
import { literalLike, type Word } from './lane-wise.ts';

export type IntegerFunction = <T extends IntegerType>(x: Value<T>) => Value<T>;

const ALL_ONES = 0xffffffff;

const asTypeOf = (model: Value, word: Value): Word => word.to(scalarOf(model.type)) as Word;

/** Works on the bits as `u32`, and gives the result the argument's type. */
function onBits(name: string, build: (x: Word) => Word): IntegerFunction {
  return inline<Word>(name, (x) => asTypeOf(x, build(x.to('u32'))), INTEGERS);
}

export type BitCount = <T extends IntegerType | LongType>(x: Value<T>) => Value<T>;

function counting(name: string, count: (x: Word) => Word): BitCount {
  const build = (x: Word): Word => (isWide(x.type) ? count(x) : asTypeOf(x, count(x.to('u32'))));
  return inline<Word>(name, build, [...INTEGERS, 'u64', 'i64']);
}

export const countOneBits: BitCount = /* @__PURE__ */ counting('countOneBits', (x) =>
  x.countOnes(),
);
export const countLeadingZeros: BitCount = /* @__PURE__ */ counting('countLeadingZeros', (x) =>
  x.leadingZeros(),
);
export const countTrailingZeros: BitCount = /* @__PURE__ */ counting('countTrailingZeros', (x) =>
  x.trailingZeros(),
);

/** The position of the lowest 1, or all ones if there is none. */
export const firstTrailingBit: IntegerFunction = /* @__PURE__ */ onBits('firstTrailingBit', (x) =>
  select(x.eq(0), ALL_ONES, x.trailingZeros()),
);

/** The position of the highest 1, or in a negative `i32` of the highest 0. All ones if there is none. */
export const firstLeadingBit: IntegerFunction = /* @__PURE__ */ inline<Word>(
  'firstLeadingBit',
  (x) => {
    const differing = (scalarOf(x.type) as string) === 'i32' ? x.xor(x.shr(31)) : x;
    return literalLike(x, 31).sub(differing.leadingZeros());
  },
  INTEGERS,
);

export const reverseBits: IntegerFunction = /* @__PURE__ */ onBits('reverseBits', (x) =>
  [0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff].reduce(
    (bits, mask, k) =>
      bits
        .shr(1 << k)
        .and(mask)
        .or(bits.and(mask).shl(1 << k)),
    x,
  ),
);

/** The part of a field that lies inside a word, and how many bits are not in it. */
function fieldOf(offset: Like<'u32'>, count: Like<'u32'>): { start: Word; others: Word } {
  const start = coerce('u32', offset).min(32);
  return { start, others: coerce('u32', 32).sub(coerce('u32', count).min(32)).max(start) };
}

/** `count` bits from `offset` on, moved to the bottom. An `i32` keeps the field's sign. */
export function extractBits<T extends IntegerType>(
  x: Value<T>,
  offset: Like<'u32'>,
  count: Like<'u32'>,
): Value<T> {
  const [word] = alike<Word>('extractBits', [x], INTEGERS);
  const { start, others } = fieldOf(offset, count);
  const field = word.shl(asTypeOf(x, others.sub(start))).shr(asTypeOf(x, others));
  return select(others.eq(32), 0, field) as Value as Value<T>;
}

/** `x`, with the low `count` bits of `bits` in place of its own from `offset` on. */
export function insertBits<T extends IntegerType>(
  x: Value<T>,
  bits: NoInfer<Like<T>>,
  offset: Like<'u32'>,
  count: Like<'u32'>,
): Value<T> {
  const [word, field] = alike<Word>('insertBits', [x, bits], INTEGERS).map((each) =>
    each.to('u32'),
  );
  const { start, others } = fieldOf(offset, count);
  const mask = select(others.eq(32), 0, coerce('u32', ALL_ONES).shr(others).shl(start));
  return asTypeOf(x, word.and(mask.not()).or(field.shl(start).and(mask))) as Value as Value<T>;
}
