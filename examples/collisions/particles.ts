import {
  clamp,
  dot,
  f32x2,
  inout,
  input,
  kernel,
  output,
  u32,
  type Engine,
  type Vector2,
} from 'isobit/lang';
import { histogram, scan, sort } from 'isobit/primitives';

/** The box is this many cells wide, and a cell is as wide as a disc. */
export const SIDE = 32;
export const RADIUS = 0.5;
const [STEP, STIFFNESS, GRAVITY, DRAG] = [1 / 128, 2000, 10, 0.995];

function cellOf(place: Vector2): number[] {
  'use kernel';
  return [place.x, place.y].map((along) => clamp(Math.floor(along), 0, SIDE - 1));
}

const findCells = kernel(
  'findCells',
  { places: input(f32x2), cells: output(u32) },
  ({ places }, i) => {
    'use kernel';
    const [column, row] = cellOf(places[i]);
    return { cells: row * SIDE + column };
  },
);

/** `order` lists the discs by cell, and those of a cell begin at its entry in `starts`. */
const collide = kernel(
  'collide',
  { places: input(f32x2), order: input(u32), starts: input(u32), speeds: inout(f32x2) },
  ({ places, order, starts, speeds }, i) => {
    'use kernel';
    const [column, middle] = cellOf(places[i]);
    const [left, right] = [Math.max(column - 1, 0), Math.min(column + 2, SIDE)];
    let force = f32x2(0, GRAVITY);
    for (const row of [middle - 1, middle, middle + 1]) {
      if (row < 0 || row >= SIDE) continue;
      for (let k = starts[row * SIDE + left]; k < starts[row * SIDE + right]; k++) {
        const apart = places[i] - places[order[k]];
        const distance = Math.sqrt(dot(apart, apart));
        if (distance > 0 && distance < 2 * RADIUS)
          force += (apart / distance) * (2 * RADIUS - distance) * STIFFNESS;
      }
    }
    speeds[i] = (speeds[i] + force * STEP) * DRAG;
  },
);

const move = kernel(
  'move',
  { places: inout(f32x2), speeds: inout(f32x2) },
  ({ places, speeds }, i) => {
    'use kernel';
    const place = f32x2(places[i] + speeds[i] * STEP);
    if (place.x < RADIUS || place.x > SIDE - RADIUS) speeds[i].x *= -0.5;
    if (place.y < RADIUS || place.y > SIDE - RADIUS) speeds[i].y *= -0.5;
    places[i] = clamp(place, RADIUS, SIDE - RADIUS);
  },
);

/** A slanted block of discs, with x and y for each. */
export function firstPlaces(count: number): Float32Array {
  return new Float32Array(2 * count).map((_, k) => {
    const [column, row] = [(k >> 1) % 20, Math.floor(k / 40)];
    return k % 2 ? 1 + row * 0.875 : 1 + column * 1.125 + row * 0.375;
  });
}

/** Gives a function that takes some steps, and reads where the discs then are. */
export function simulation(
  engine: Engine,
  first: Float32Array,
): (steps: number) => Promise<Float32Array> {
  const places = engine.buffer(first, f32x2);
  const speeds = engine.allocate(f32x2, places.length);
  const step = engine.record(() => {
    const { cells } = engine.run(findCells, places.length, { places });
    const order = sort(engine, cells, { values: 'indices', bits: 10 }).values;
    const counts = histogram(engine, cells, { bins: SIDE * SIDE + 1 });
    const starts = scan(engine, counts, { exclusive: true });
    engine.run(collide, places.length, { places, order, starts, speeds });
    engine.run(move, places.length, { places, speeds });
  });
  return (steps) => {
    for (let done = 0; done < steps; done++) step.run();
    return places.read();
  };
}
