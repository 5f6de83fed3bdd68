import type { Engine } from '@isobit/engine';
import { GRID_WRITERS } from '@isobit/io/splats/formats';
import { InputError } from '@isobit/ir';
import {
  buildGrid,
  counted,
  writeSplats,
  type SogOptions,
  type SplatFile,
  type SplatGrid,
  type SplatRanges,
  type SplatScene,
  type SplatTags,
  type WrittenScene,
} from '@isobit/splats';
import { timed, type JobResult } from '../job.ts';
import { writeOutput } from '../output-file.ts';
import { formatBytes, note } from '../terminal.ts';
import type { SplatsFlags } from './flags.ts';
import type { Target } from './target.ts';

export interface Conversion {
  readonly scene: SplatScene;
  /** The splats of each level before any crop. */
  readonly read: readonly number[];
  readonly flags: SplatsFlags;
  /** The grid is on the host, so an attempt after a fault starts from it. */
  grid?: SplatGrid;
}

function warn(warnings: readonly string[] = []): void {
  for (const warning of warnings) note(warning, 'isobit: warning: ');
}

/** What every conversion reports. The bounds are in the axes written, with any offset added. */
function outcome(
  { scene, read, flags }: Conversion,
  level: number,
  { offset, epsg, model, ranges }: SplatTags & { ranges: SplatRanges },
  { files, clamped, warnings }: WrittenScene,
): Pick<JobResult, 'keys' | 'summary'> {
  warn(warnings);
  const corners = [ranges.position.min, ranges.position.max].map((corner) =>
    corner.map((value, axis) => value + (offset?.[axis] ?? 0)),
  );
  const shown = corners.map((corner) =>
    corner.map((value) => Number(value.toPrecision(offset ? 10 : 6))).join(', '),
  );
  const [boundsMin, boundsMax] = corners;
  const bytes = files.reduce((total, { size }) => total + size, 0);
  const cropped = flags.crop && read[level] - scene.lods[level].count;
  const optional = { cropped, offset: offset?.join(', '), EPSG: epsg, model };
  return {
    keys: {
      splats: read[level],
      cropped,
      boundsMin,
      boundsMax,
      offset,
      epsg,
      model,
      clamped,
      bytes,
    },
    summary: [
      ['bounds', shown.join(' to ')],
      ...Object.entries(optional).flatMap(([name, value]) =>
        value === undefined ? [] : [[name, value]],
      ),
      [
        'written',
        `${files.length === 1 ? '' : `${files.length} files, `}${formatBytes(bytes)}, in ${flags.out}`,
      ],
    ],
  };
}

function originOf(file?: SplatFile): string {
  const turned = file?.turned ? ", turned to PLY's axes (--keep-axes leaves them)" : '';
  return file ? `from ${file.name}${turned}` : 'merged';
}

function levelRows({ lods, environment }: SplatGrid, scene: SplatScene): string[][] {
  const rows = lods.map(({ count }, lod) => [
    `LOD ${lod}`,
    `${counted(count)} ${originOf(scene.lods[lod])}`,
  ]);
  return environment ? [...rows, ['environment', counted(environment.count)]] : rows;
}

export async function toCells(
  engine: Engine,
  conversion: Conversion,
  { folder, format }: Target & { name?: undefined },
  options: SogOptions,
): Promise<JobResult> {
  const { scene, flags } = conversion;
  const { cell: cellSize, lods: lodCount, name } = flags;
  const [written, computeMs] = await timed(
    async (): Promise<WrittenScene & { grid: SplatGrid }> => {
      if (!conversion.grid) {
        const built = (conversion.grid = await buildGrid(engine, scene, {
          ...options,
          cellSize,
          lodCount,
        }));
        // Streamed SOG cuts its cells along every axis, and its viewers take y to be vertical.
        warn(built.warnings.filter((text) => format !== 'sog' || text !== built.stanceWarning));
      }
      const { grid } = conversion;
      return { grid, ...(await GRID_WRITERS[format](engine, grid, folder, { ...options, name })) };
    },
  );
  const { grid, digest } = written;
  if (flags.png)
    await writeOutput(flags.png, (await import('@isobit/io/splats/cell-map')).cellMap(grid));

  const { keys, summary } = outcome(conversion, 0, grid, written);
  const dropped = [...grid.lods, grid.environment].reduce(
    (all, each) => all + (each?.dropped ?? 0),
    0,
  );
  return {
    digest,
    computeMs,
    keys: {
      ...keys,
      dropped,
      shDegree: grid.shDegree,
      cells: grid.cells.length,
      lods: grid.lods.length,
      lodSplats: grid.lods.map(({ count }) => count),
      environmentSplats: grid.environment?.count,
      cellSize: grid.cellSize,
      format,
    },
    summary: [
      ...levelRows(grid, scene),
      ['dropped', dropped],
      ['SH degree', `${grid.shDegree}${flags.sh ? '' : ', not written'}`],
      ['cells', `${grid.cells.length}, each ${grid.cellSize.join(' by ')}`],
      ...summary,
    ],
  };
}

export async function toOneFile(
  engine: Engine,
  conversion: Conversion,
  { folder, name, format }: Target & { name: string },
  options: SogOptions,
): Promise<JobResult> {
  const { scene, flags } = conversion;
  const { level = 0 } = flags;
  const file = scene.lods[level];
  warn(scene.warnings);
  if (!file) throw new InputError(`--level ${level}: the last level is ${scene.lods.length - 1}`);
  if (scene.environment?.count)
    warn([
      `one file holds one level, so the environment (${counted(scene.environment.count)}) is left out`,
    ]);
  const [written, computeMs] = await timed(() => writeSplats(engine, file, folder, name, options));
  const { digest, count, dropped, ranges } = written;
  const { keys, summary } = outcome(conversion, level, { ...file, ranges }, written);
  const { shDegree } = file;
  return {
    digest,
    computeMs,
    keys: { ...keys, dropped, shDegree, cells: 1, lods: 1, format },
    summary: [
      [`LOD ${level}`, `${counted(count)} ${originOf(file)}`],
      ['dropped', dropped],
      ['SH degree', shDegree],
      ...summary,
    ],
  };
}
