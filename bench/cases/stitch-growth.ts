import assert from 'node:assert/strict';
import { createEngine, seededRandom } from '@isobit/engine';
import { cellCulture, photograph, stitchImages } from '@isobit/stitch';
import { race, type Benchmark, type Contender } from '../harness.ts';

const TILE = { width: 160, height: 128 };
const [STEP_X, STEP_Y, JITTER] = [128, 102, 6];

function shuffledScan(side: number): Contender {
  const random = seededRandom(side);
  const specimen = cellCulture({ width: (side + 1) * STEP_X, height: (side + 1) * STEP_Y }, 90);
  const cuts = Array.from({ length: side * side }, (_, tile) => ({
    x: (tile % side) * STEP_X + Math.floor(JITTER * random()),
    y: Math.floor(tile / side) * STEP_Y + Math.floor(JITTER * random()),
    turn: random(),
  })).sort((a, b) => a.turn - b.turn);
  const images = cuts.map(({ x, y }, seed) =>
    photograph(specimen, [x, y], TILE, { noise: 0.01, vignetting: 0.3, seed }),
  );
  const source = { names: Object.keys(images), read: (name: string) => images[Number(name)] };
  return {
    name: `${side * side} tiles`,
    async run() {
      const engine = await createEngine({ backend: 'cpu', threads: 1 });
      const { tiles } = await stitchImages(engine, source).finally(() => engine.dispose());
      const errorOf = (tile: number, axis: 'x' | 'y'): number =>
        Math.abs(tiles[tile][axis] - tiles[0][axis] - cuts[tile][axis] + cuts[0][axis]);
      assert.ok(tiles.every((_, tile) => errorOf(tile, 'x') <= 1 && errorOf(tile, 'y') <= 1));
    },
  };
}

export default {
  title: 'Stitching tiles that come in random order, on one CPU thread',
  async run(report) {
    const [few, many] = await race([shuffledScan(10), shuffledScan(20)], { rounds: 1, warmUps: 0 });
    report.figure(
      'time per tile, 400 over 100',
      many.medianMs / few.medianMs / 4,
      '×',
      { atMost: 1.5 },
      [few, many],
    );
  },
} satisfies Benchmark;
