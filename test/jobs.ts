/** Each shipped job on a small input, as a user calls it. Node and pages both run these. */
import { digest } from 'isobit';
import { createLayout, resumeLayout, spanningForest } from 'isobit/graph';
import { writeLcc } from 'isobit/lcc';
import { nufft } from 'isobit/nufft';
import { buildGrid, openScene } from 'isobit/splats';
import { stitchImages } from 'isobit/stitch';
import { plyBytes, randomSplats } from '../conformance/src/oracles/splat-scenes.ts';

const hash = (word) => Math.imul(Math.imul(word, 0x9e3779b1) ^ (word >>> 7), 0x85ebca6b) >>> 0;
const mixed = (word) => hash(hash(word + 1) >>> 3) >>> 8;
const fractions = (length, salt) =>
  Float32Array.from({ length }, (_, k) => mixed(k + (salt << 20)) / 0x1000000);

function graphOf(nodeCount, edgeCount) {
  const [sources, targets] = [1, 2].map((salt) =>
    Uint32Array.from(fractions(edgeCount, salt), (share) => share * nodeCount),
  );
  return { nodeCount, sources, targets, weights: fractions(edgeCount, 3) };
}

/** Noise, cut into tiles that overlap by about a third. */
const tiles = {
  names: ['r0_c0', 'r0_c1', 'r1_c0', 'r1_c1'],
  read(name) {
    const [top, left] = name.match(/\d/g).map((line, axis) => line * (31 + axis));
    const at = (pixel) => mixed((top + Math.floor(pixel / 48)) * 100 + left + (pixel % 48));
    const data = Uint8Array.from({ length: 48 * 48 }, (_, pixel) => at(pixel) >> 16);
    return { width: 48, height: 48, data };
  },
};

export const LAYOUT_STEPS = 125;

/** Each gives the digest of its result, and leaves no buffer behind. */
export const jobs = {
  async layout(
    engine,
    { checkpoint, signal, onCheckpoint, onProgress } = {},
    { multilevel = false } = {},
  ) {
    const layout = await (checkpoint
      ? resumeLayout(engine, checkpoint)
      : createLayout(engine, graphOf(20, 40), { signal, multilevel }));
    try {
      const iterations = LAYOUT_STEPS - layout.iteration;
      await layout.run({ signal, onCheckpoint, onProgress, iterations, tolerance: 0 });
      return await digest(await layout.readPositions());
    } finally {
      layout.dispose();
    }
  },

  async forest(engine, { signal } = {}) {
    const { edges, labels } = await spanningForest(engine, graphOf(700, 3000), { signal });
    return digest(edges, labels);
  },

  async stitch(engine, { signal } = {}) {
    const { tiles: placed } = await stitchImages(engine, tiles, { signal });
    return digest(Float64Array.from(placed.flatMap(({ x, y }) => [x, y])));
  },

  async nufft(engine, { signal } = {}) {
    const problem = { type: 1, points: fractions(600, 4), modes: [12, 10] };
    return digest(await nufft(engine, { ...problem, values: fractions(600, 5) }, { signal }));
  },

  async splats(engine, { signal } = {}) {
    const options = { signal, cellSize: 5, chunkSize: 200 };
    const grid = await buildGrid(engine, await openScene(plyBytes(randomSplats(500, 1))), options);
    return (await writeLcc(engine, grid, new Map(), options)).digest;
  },
};

/** Counts an engine's waits for its device from 0, and calls `act` just before each. */
export function beforeEachWait({ queue }, act) {
  let waits = 0;
  for (const name of ['read', 'finish']) {
    const wait = queue[name].bind(queue);
    queue[name] = async (...args) => {
      const acting = act(waits++);
      if (acting instanceof Promise) await acting;
      return wait(...args);
    };
  }
}
