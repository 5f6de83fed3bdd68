/**
 * Adds shifts along a forest, on the device. Each tree is walked as an Euler tour, which crosses
 * every edge once each way, and pointer jumping sums the rest of the tour from every step of it
 * in a logarithmic number of rounds, however deep the tree.
 */
import type { Engine } from '@isobit/engine';
import { i32, i32x4, input, InputError, kernel, output, select, u32, variants } from '@isobit/ir';
import type { ShiftTable } from './shift-table.ts';

export interface Forest {
  /** The rows of `edges` that it is made of. */
  readonly chosen: Uint32Array;
  readonly edges: Pick<ShiftTable, 'from' | 'to'>;
  /** For each node, the root of its tree. */
  readonly roots: Uint32Array;
}

/** The x (0) or y (1) of the step along an edge. */
export type StepOf = (edge: number, axis: number) => number;

/** A coordinate is a count of millionths in two words of this base, so decimal shifts add exactly. */
const BASE = 1e9;
const MILLIONTHS = 1e6;
const LONGEST_FOREST = 1e12;
/** Out of range, so it reads as a step of zero. */
const END = 0xffffffff;

const jump = variants(() =>
  kernel(
    'stitchJump',
    { next: input(u32), sums: input(i32x4), further: output(u32), longer: output(i32x4) },
    ({ next, sums }, step) => {
      const following = next.at(step).named('following');
      const total = sums.at(step).add(sums.at(following)).named('total');
      const [carryX, carryY] = [total.z, total.w].map((low) =>
        select(low.ge(BASE), i32(1), i32(0)),
      );
      return {
        further: select(following.eq(END), following, next.at(following)),
        longer: total.add(i32x4(carryX, carryY, carryX.mul(-BASE), carryY.mul(-BASE))),
      };
    },
  ),
);

/** Step 2e crosses edge e forwards, and step 2e + 1 backwards. */
function toursOf({ chosen, edges, roots }: Forest): { next: Uint32Array; firstOut: Uint32Array } {
  const next = new Uint32Array(2 * chosen.length);
  const [firstOut, lastOut] = [0, 1].map(() => new Uint32Array(roots.length).fill(END));
  for (let step = 0; step < next.length; step++) {
    const node = (step & 1 ? edges.to : edges.from)[chosen[step >> 1]];
    if (firstOut[node] === END) firstOut[node] = step;
    else next[lastOut[node] ^ 1] = step;
    lastOut[node] = step;
  }
  lastOut.forEach((step, node) => {
    if (step !== END) next[step ^ 1] = roots[node] === node ? END : firstOut[node];
  });
  return { next, firstOut };
}

function stepsOf(chosen: Uint32Array, stepOf: StepOf): Int32Array {
  const words = new Int32Array(8 * chosen.length);
  let length = 0;
  chosen.forEach((edge, rank) => {
    length += Math.max(Math.abs(stepOf(edge, 0)), Math.abs(stepOf(edge, 1)));
    for (let part = 0; part < 4; part++) {
      const [axis, backwards] = [part & 1, part >> 1];
      const count = Math.round(stepOf(edge, axis) * MILLIONTHS) * (backwards ? -1 : 1);
      const at = 8 * rank + 4 * backwards + axis;
      words[at] = Math.floor(count / BASE);
      words[at + 2] = count - words[at] * BASE;
    }
  });
  if (length > LONGEST_FOREST)
    throw new InputError(`the shifts add up to ${length} pixels; the limit is ${LONGEST_FOREST}`);
  return words;
}

/** Each node's x and y, side by side, with the least of each in every tree at zero. */
export async function propagate(
  engine: Engine,
  forest: Forest,
  stepOf: StepOf,
  signal?: AbortSignal,
): Promise<Float64Array> {
  const { chosen, roots } = forest;
  const positions = new Float64Array(2 * roots.length);
  if (chosen.length === 0) return positions;
  const tours = toursOf(forest);
  const [toRoot] = await Promise.all(
    engine.scope(() => {
      let next = engine.buffer(tours.next);
      let sums = engine.buffer(stepsOf(chosen, stepOf), i32x4);
      for (let reach = 1; reach < next.length; reach *= 2) {
        const { further, longer } = engine.run(jump(), next.length, { next, sums });
        for (const spent of [next, sums]) spent.dispose();
        [next, sums] = [further, longer];
      }
      return [sums.read({ signal })];
    }),
  );

  const corners = new Float64Array(positions.length);
  const cornerOf = (at: number): number => 2 * roots[at >> 1] + (at & 1);
  for (let at = 0; at < positions.length; at++) {
    const step = tours.firstOut[at >> 1];
    const word = 4 * step + (at & 1);
    if (step !== END) positions[at] = 0 - (toRoot[word] * BASE + toRoot[word + 2]);
    corners[cornerOf(at)] = Math.min(corners[cornerOf(at)], positions[at]);
  }
  for (let at = 0; at < positions.length; at++)
    positions[at] = (positions[at] - corners[cornerOf(at)]) / MILLIONTHS;
  return positions;
}
