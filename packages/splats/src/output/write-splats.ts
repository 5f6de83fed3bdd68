import type { Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { warningsOf, type SplatFile } from '../files/splat-file.ts';
import { checkKept } from '../grid/build-grid.ts';
import { Pass } from '../grid/passes.ts';
import { mergeRanges, surveyFile, type SplatRanges } from '../grid/survey.ts';
import { checkSogOptions, SOG_FOLDER, type SogOptions } from '../sog/options.ts';
import type { SceneOutput } from './drafts.ts';
import type { FileWriter } from './one-file.ts';
import { writePlainPly } from './ply.ts';
import { writeFiles, type WriteOptions, type WrittenScene } from './scene-files.ts';

export type FileFormat = 'ply' | 'compressed-ply' | 'spz' | 'sog' | 'sog-folder';

export interface WrittenPly extends WrittenScene {
  readonly count: number;
  readonly dropped: number;
  readonly ranges: SplatRanges;
}

const FORMATS: readonly (readonly [RegExp, FileFormat, () => Promise<FileWriter>])[] = [
  [
    /\.compressed\.ply$/i,
    'compressed-ply',
    async () => (await import('./compressed-ply.ts')).writeCompressedPly,
  ],
  [/\.ply$/i, 'ply', async () => writePlainPly],
  [/\.spz$/i, 'spz', async () => (await import('./spz.ts')).writeSpz],
  [/\.sog$/i, 'sog', async () => (await import('../sog/write-sog.ts')).writeSogBundle],
  [/^meta\.json$/, 'sog-folder', async () => (await import('../sog/write-sog.ts')).writeSogFolder],
];

/** The format that a file's name stands for, if it is one that `writeSplats` writes. */
export const formatOfName = (name: string): FileFormat | undefined =>
  FORMATS.find(([pattern]) => pattern.test(name))?.[1];

/**
 * Writes one file's splats as the file `name` in the folder `to`, in the format that the name
 * means.
 *
 * - `.ply`: binary 3DGS PLY, with nothing quantised.
 * - `.compressed.ply`: as SuperSplat reads it. Harmonics reach ±4, and log scales ±20.
 * - `.spz`: version 3, in PLY's axes, with the extension that says so. Harmonics reach ±1, colour
 *   coefficients ±3.3, and log scales from -10 to 5.9.
 * - `.sog`, or `meta.json` for loose files: SOG version 2, with lossless WebP pictures.
 *   Coefficients reach ±1,024, and log scales ±30. It is built in memory, where the others stream.
 *
 * Compressed PLY spreads 10 or 11 bits of position over each run of 256 neighbours, and SOG 16 over
 * a file. A warning counts the splats that this moves by more than both their own size and the
 * scene's median.
 */
export async function writeSplats(
  engine: Engine,
  file: SplatFile,
  to: SceneOutput,
  name: string,
  options: SogOptions = {},
): Promise<WrittenPly> {
  if (typeof name !== 'string' || /^\.{0,2}$|[/\\]/.test(name))
    throw new InputError(`expected a file's name without its folder, not "${name}"`);
  const [, format, load] = FORMATS.find(([pattern]) => pattern.test(name)) ?? [];
  if (!load)
    throw new InputError(
      `${name}: expected a name that ends in .ply, .compressed.ply, .spz or .sog, or is meta.json`,
    );
  checkSogOptions(options);
  const { sh = true, palette, seed, signal } = options;
  const pass = (phase: 'survey' | 'sort' | 'write'): Pass =>
    new Pass(engine, phase, [file], options);
  const surveying = pass('survey');
  const survey = await surveyFile(surveying, file);
  if (format !== 'ply') checkKept(survey);
  const ranges = await mergeRanges(surveying, [survey]);
  const [write, degree] = [await load(), sh ? file.shDegree : 0];
  const kind = format === 'sog-folder' ? SOG_FOLDER : undefined;
  const written = await writeFiles(to, [file], { kind, signal }, (files) =>
    write({ files, name, survey, ranges, degree, palette, seed, pass }),
  );
  const warnings = [...warningsOf(file), ...written.warnings];
  return { ...written, warnings, count: survey.kept, dropped: file.count - survey.kept, ranges };
}

/** `writeSplats`, for a name that ends in `.ply`. */
export async function writePly(
  engine: Engine,
  file: SplatFile,
  to: SceneOutput,
  name: string,
  options: WriteOptions = {},
): Promise<WrittenPly> {
  if (!/\.ply$/i.test(name))
    throw new InputError(`expected a name that ends in .ply, not "${name}"`);
  return writeSplats(engine, file, to, name, options);
}
