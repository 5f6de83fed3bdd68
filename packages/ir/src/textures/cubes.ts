/** A cube's faces, in the order +x, -x, +y, -y, +z, -z, and how they meet. */
import { construct, f32x2, f32x3, u32, u32x4 } from '../builder/constructors.ts';
import { fn } from '../builder/function.ts';
import { select, type Value } from '../builder/value.ts';
import type { Flag, Float, Word } from '../maths/lane-wise.ts';

type Triple = [Float, Float, Float];

const negatedIf = (flag: Flag, value: Float): Float => select(flag, value.neg(), value);
const isNegative = (face: Word): Flag => face.and(1).ne(0);

/** The face that a direction of floats or integers points at. A tie goes to z, then to y. */
export function faceOf(direction: Value): Word {
  const [{ x, y, z }, size] = [direction as Float, (direction as Float).abs()];
  const isZ = size.z.ge(size.x.max(size.y));
  const isY = size.y.ge(size.x);
  const major = select(isZ, z, select(isY, y, x));
  return select(isZ, u32(4), select(isY, u32(2), 0)).add(major.lt(0).to('u32'));
}

/** A vector as a face sees it: to the right, down, and outwards. */
function seenFrom(face: Word, vector: Value): Triple {
  const { x, y, z } = vector as Float;
  const [isX, isZ, flips] = [face.lt(2), face.ge(4), isNegative(face)];
  const isY = isX.or(isZ).not();
  return [
    select(isY, x, negatedIf(flips, select(isX, z.neg(), x))),
    select(isY, negatedIf(flips, z), y.neg()),
    negatedIf(flips, select(isX, x, select(isY, y, z))),
  ];
}

function directionFrom(face: Word, [right, down, outwards]: Triple): Triple {
  const [isX, isZ, flips] = [face.lt(2), face.ge(4), isNegative(face)];
  const isY = isX.or(isZ).not();
  const [major, across] = [negatedIf(flips, outwards), negatedIf(flips, right)];
  return [
    select(isX, major, select(isY, right, across)),
    select(isY, major, down.neg()),
    select(isX, across.neg(), select(isY, negatedIf(flips, down), major)),
  ];
}

/** Where a direction meets its face, from 0 to 1. */
export const placeOnFace = /* @__PURE__ */ fn(
  'placeOnFace',
  ['u32', 'f32x3'],
  (face, direction) => {
    const [right, down, outwards] = seenFrom(face, direction);
    return f32x2(right, down).div(outwards).add(1).mul(0.5);
  },
  { names: ['face', 'direction'] },
);

/** How that place changes with the direction. */
export const slopeOnFace = /* @__PURE__ */ fn(
  'slopeOnFace',
  ['u32', 'f32x3', 'f32x3'],
  (face, direction, change) => {
    const [at, by] = [direction, change].map((each) => f32x3(...seenFrom(face, each)));
    return by.xy.sub(at.xy.div(at.z).mul(by.z)).div(at.z).mul(0.5);
  },
  { names: ['face', 'direction', 'change'] },
);

/**
 * For a texel at most one past a face's edges: the x, y and face that it is on. Past a corner there is
 * none, so it gives the face's own corner, and 1 in the last lane.
 */
export const acrossEdge = /* @__PURE__ */ fn(
  'acrossEdge',
  ['u32', 'i32x2', 'i32'],
  (face, texel, side) => {
    // In half texels from the cube's centre.
    const centred = texel.mul(2).add(1).sub(side);
    const isOutside = centred.abs().gt(side);
    const isCorner = isOutside.x.and(isOutside.y);
    const reach = side.sub(isCorner.to('i32'));
    const { x, y } = centred.clamp(reach.neg(), reach);
    const outwards = side.sub(isOutside.x.xor(isOutside.y).to('i32'));
    const direction = construct('i32x3', directionFrom(face, [x, y, outwards] as never));
    const next = faceOf(direction);
    const [column, row] = seenFrom(next, direction).map((lane) =>
      (lane as Value as Value<'i32'>).add(side).shr(1).to('u32'),
    );
    return u32x4(column, row, next, isCorner.to('u32'));
  },
  { names: ['face', 'texel', 'side'] },
);
