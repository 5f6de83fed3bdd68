import type { Engine } from '@isobit/engine';
import {
  input,
  InputError,
  invocationId,
  kernel,
  output,
  select,
  toBits,
  u32,
  variable,
  variants,
  when,
} from '@isobit/ir';
import type { Json } from '../files/json.ts';
import {
  coefficientsOf,
  packedLayout,
  packedNames,
  type ShDegree,
  type SplatFile,
} from '../files/splat-file.ts';
import { checkGrid, filesOf, wholeLayer, type SplatGrid } from '../grid/build-grid.ts';
import { Pass, type PassOptions } from '../grid/passes.ts';
import { across, INFINITY, rowParameters } from '../grid/rows.ts';
import { mergeRanges, surveyFile, type SplatRanges } from '../grid/survey.ts';
import type { SceneOutput } from './drafts.ts';
import type { SceneKind } from './ownership.ts';
import {
  jsonBytes,
  textBytes,
  writeFiles,
  type SceneFiles,
  type WrittenScene,
} from './scene-files.ts';
import { spreadLayer, wholeCell, type Encoding, type Stream } from './spread.ts';

export interface WriteOptions extends PassOptions {
  /** False leaves out the spherical harmonics, and keeps the plain colour. */
  readonly sh?: boolean;
}

const INDEX = 'index.json';
const ENVIRONMENT = 'tile-environment.ply';
const ZERO_COLUMN = 0xffffffff;

const TILES: SceneKind = {
  manifest: INDEX,
  listed({ format, cells, environment }) {
    if (format !== 'isobit-splat-tiles') return undefined;
    const names = [...cells.flatMap((cell: Json) => cell.files), environment?.file];
    return names.filter((name) => /^tile-(environment|\d+-\d+-lod\d+)\.ply$/.test(name));
  },
};

/** One invocation for each word of each record. `columns` tells where in a row it comes from. */
const packRows = variants(() =>
  kernel(
    'packSplatRows',
    { ...rowParameters, order: input(u32), columns: input(u32), words: output(u32) },
    (given) => {
      const { x: column, y: index } = invocationId();
      const row = given.order.at(index).mul(given.stride).named('row');
      const source = given.columns.at(column).named('source');
      const word = variable(
        select(source.eq(ZERO_COLUMN), 0, given.rows.at(row.add(source))),
        'word',
      );
      when(source.eq(given.rotation), () => {
        const exponents = given.rows.vectorAt(row.add(source), 4).and(INFINITY);
        word.set(select(across(exponents, 'max').eq(0), toBits('f32', 1), word));
      });
      return { words: word };
    },
  ),
);

function plyHeader(count: number, degree: ShDegree): Uint8Array {
  const properties = packedNames(degree).map((name) => `property float ${name}\n`);
  const start = `ply\nformat binary_little_endian 1.0\nelement vertex ${count}\n`;
  return textBytes(`${start}${properties.join('')}end_header\n`);
}

function plyEncoding(
  engine: Engine,
  { layout, shDegree }: SplatFile,
  degree: ShDegree,
  start: Stream['start'],
): Encoding {
  const run = (first: number, length: number, present = length): number[] =>
    Array.from({ length }, (_, k) => (k < present ? first + k : ZERO_COLUMN));
  const stored = coefficientsOf(shDegree);
  const sources = Uint32Array.from([
    ...run(layout.position, 3),
    ...run(layout.colour, 3),
    ...[0, 1, 2].flatMap((channel) =>
      run(layout.sh + channel * stored, coefficientsOf(degree), stored),
    ),
    layout.opacity,
    ...run(layout.scale, 3),
    ...run(layout.rotation, 4),
  ]);
  return {
    streams: [{ parts: [sources.length], start }],
    encode: ({ args }, orders) =>
      orders.map((order) => [
        engine.run(packRows(), [sources.length, order.length, 1], {
          ...args,
          order,
          columns: engine.buffer(sources),
        }).words,
      ]),
  };
}

/** Makes a PLY file with room for its rows, and tells where they start. */
async function addPly(
  files: SceneFiles,
  name: string,
  count: number,
  degree: ShDegree,
): Promise<[file: string, position: number]> {
  const header = plyHeader(count, degree);
  await files.add(name, header, 4 * packedLayout(degree).stride * count);
  return [name, header.length];
}

async function addWholePly(
  pass: Pass,
  files: SceneFiles,
  name: string,
  file: SplatFile,
  count: number,
  sh: boolean,
): Promise<void> {
  const degree = sh ? file.shDegree : 0;
  const start = await addPly(files, name, count, degree);
  const encoding = plyEncoding(pass.engine, file, degree, () => start);
  await spreadLayer(pass, files.draft, wholeLayer(file), wholeCell(count), encoding);
}

/** Writes each cell of each level as a 3DGS PLY file, with nothing quantised, and `index.json`. */
export async function writeTiles(
  engine: Engine,
  grid: SplatGrid,
  to: SceneOutput,
  options: WriteOptions = {},
): Promise<WrittenScene> {
  checkGrid(grid);
  const { sh = true, signal } = options;
  const { scene, cells, environment } = grid;
  const shDegree = sh ? grid.shDegree : 0;
  const tiles = cells.map(({ x, y, counts }) =>
    counts.map((count, lod) => (count > 0 ? `tile-${x}-${y}-lod${lod}.ply` : null)),
  );
  const pass = new Pass(engine, 'write', filesOf(scene), options);

  return writeFiles(to, filesOf(scene), { kind: TILES, signal }, async (files) => {
    const starts = new Map<string, number>();
    for (const [cell, names] of tiles.entries()) {
      for (const [lod, name] of names.entries())
        if (name) starts.set(...(await addPly(files, name, cells[cell].counts[lod], shDegree)));
    }
    const start: Stream['start'] = (cell, lod) => [
      tiles[cell][lod]!,
      starts.get(tiles[cell][lod]!)!,
    ];
    for (const layer of grid.layers)
      await spreadLayer(
        pass,
        files.draft,
        layer,
        cells,
        plyEncoding(engine, layer.file, shDegree, start),
      );
    if (environment)
      await addWholePly(pass, files, ENVIRONMENT, scene.environment!, environment.count, sh);

    const index = {
      format: 'isobit-splat-tiles',
      version: 1,
      bounds: grid.ranges.position,
      cellSize: grid.cellSize,
      shDegree,
      splats: grid.lods.map(({ count }) => count),
      environment: environment && { count: environment.count, file: ENVIRONMENT },
      cells: cells.map((cell, k) => ({ ...cell, files: tiles[k] })),
    };
    const id = (await files.seal(jsonBytes(index))).slice(0, 32);
    await files.add(INDEX, jsonBytes({ id, ...index }));
  });
}

export interface WrittenPly extends WrittenScene {
  readonly count: number;
  readonly dropped: number;
  readonly ranges: SplatRanges;
}

/** Writes the splats of one file, in order, as one 3DGS PLY file called `name` in the folder `to`. */
export async function writePly(
  engine: Engine,
  file: SplatFile,
  to: SceneOutput,
  name: string,
  options: WriteOptions = {},
): Promise<WrittenPly> {
  if (typeof name !== 'string' || /^\.{0,2}$|[/\\]/.test(name))
    throw new InputError(`expected a file's name without its folder, not "${name}"`);
  const { sh = true, signal } = options;
  const survey = await surveyFile(new Pass(engine, 'survey', [file], options), file);
  const ranges = await mergeRanges(engine, [survey]);
  const pass = new Pass(engine, 'write', [file], options);
  const written = await writeFiles(to, [file], { signal }, (files) =>
    addWholePly(pass, files, name, file, survey.kept, sh),
  );
  return { ...written, count: survey.kept, dropped: file.count - survey.kept, ranges };
}
