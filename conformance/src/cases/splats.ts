import type { Engine } from '@isobit/engine';
import { buildGrid, openScene, writeTiles, type GridOptions } from '@isobit/splats';
import { writeLcc } from '@isobit/splats/lcc';
import golden from '../../golden/splats.json' with { type: 'json' };
import { checkLcc } from '../oracles/lcc.ts';
import { likenesses } from '../oracles/splat-render.ts';
import {
  cellsOf,
  plyBytes,
  randomSplats,
  splatsInPly,
  surfaceSplats,
  type Splat,
} from '../oracles/splat-scenes.ts';
import { defineCase, type Area, type Case } from '../suite/case.ts';

type Files = Record<string, Uint8Array>;

/** Each replaces part of one splat. */
const ODDITIES: readonly Partial<Splat>[] = [
  { position: [NaN, 0, 0] },
  { position: [0, 0, -Infinity] },
  { colour: [0, Infinity, 0] },
  { scale: [0, 89, 0] },
  { opacity: NaN },
  { rotation: [1, 0, NaN, 0] },
  { opacity: Infinity },
  { opacity: -Infinity },
  { scale: [-Infinity, -87.5, -1e-40] },
  { rotation: [0, 0, -0, 0] },
  { rotation: [1e-40, 0, 1e-41, 0] },
  { rotation: [3e38, -3e38, 1e-30, 1e38] },
  { rotation: [1e-30, 2e-30, -3e-30, 1e-44] },
  { rotation: [-1, 1, 1, -1] },
  { position: [1e-42, -0, 3e38], colour: [1e-42, -3e38, 3e38] },
];

function withOddities(splats: readonly Splat[]): Splat[] {
  const odd = splats.map((splat, k) => ({ ...splat, ...ODDITIES[k] }));
  return splatsInPly(plyBytes(odd));
}

async function convert(
  engine: Engine,
  write: typeof writeTiles,
  [first, ...coarser]: readonly Splat[][],
  options: GridOptions,
  environment?: Splat[],
): Promise<Files> {
  const scene = await openScene(plyBytes(first), {
    lods: coarser.map(plyBytes),
    environment: environment && plyBytes(environment),
  });
  const files = new Map<string, Uint8Array>();
  await write(engine, await buildGrid(engine, scene, options), files, options);
  return Object.fromEntries(files);
}

function lccCase(
  name: string,
  cellSize: [number, number],
  make: () => { lods: Splat[][]; environment?: Splat[] },
): Case {
  return defineCase({
    name,
    run(engine) {
      const { lods, environment } = make();
      return convert(engine, writeLcc, lods, { cellSize, chunkSize: 140 }, environment);
    },
    check(files) {
      const scene = make();
      const hasSh = scene.lods[0][0].sh[0].length > 0;
      checkLcc(new Map(Object.entries(files)), { ...scene, cellSize, hasSh });
    },
  });
}

function mergedTiles(): Case {
  const splats = surfaceSplats(400, 0, 5);
  return defineCase({
    name: 'PLY tiles with a generated level',
    run: (engine) => convert(engine, writeTiles, [splats], { cellSize: 6, lodCount: 2, seed: 7 }),
    large: true,
    check(files) {
      const [fine, coarse] = [0, 1].map((lod) =>
        Object.keys(files)
          .filter((name) => name.endsWith(`lod${lod}.ply`))
          .flatMap((name) => splatsInPly(files[name])),
      );
      const expected = cellsOf([splats, coarse], [6, 6]).flatMap(({ lods }) => lods[0]);
      if (JSON.stringify(fine) !== JSON.stringify(expected)) throw new Error('level 0 differs');
      if (coarse.length !== 200) throw new Error(`level 1 has ${coarse.length} of 400 splats`);
      const halved = splats.filter((_, k) => k % 2 === 0);
      const [merged, thinned] = likenesses(splats, [coarse, halved], 32);
      if (!(merged > thinned + 6))
        throw new Error(`level 1 has ${merged} dB, and every other splat alone has ${thinned}`);
    },
  });
}

export const splats: Area = {
  name: 'splats',
  golden,
  cases: () => [
    lccCase('LCC of every degree, with special values and an environment', [30, 40], () => ({
      lods: [withOddities(randomSplats(170, 3)), randomSplats(20, 2, 2), randomSplats(9, 0, 3)],
      environment: randomSplats(10, 1, 4),
    })),
    lccCase('LCC without harmonics, on a sparse grid', [0.5, 0.25], () => ({
      lods: [randomSplats(100, 0)],
    })),
    mergedTiles(),
  ],
};
