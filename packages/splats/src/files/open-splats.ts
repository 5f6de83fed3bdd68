import { listFolder } from '#platform';
import { InputError } from '@isobit/ir';
import { openBytes, readRange } from './bytes.ts';
import { openDotSplat } from './dot-splat.ts';
import { byteText, PLY_START } from './ply-header.ts';
import { openPly } from './ply.ts';
import { fileError, type SplatFile, type SplatScene, type SplatSource } from './splat-file.ts';
import { openSpz } from './spz.ts';

export interface OpenSplatsOptions {
  /** Needed only for a `.splat` file that has another name, or none. */
  readonly format?: 'ply' | 'splat' | 'spz';
  /** Leaves SPZ in its own axes (right, up, back), where PLY's are right, down, front. */
  readonly keepAxes?: boolean;
}

export interface OpenSceneOptions extends OpenSplatsOptions {
  /** The coarser levels, finest first. Without it they are found by their names. */
  readonly lods?: readonly SplatSource[];
  /** The files to find them among, where the source is a `File`. */
  readonly among?: Iterable<File>;
  readonly environment?: SplatSource;
}

function formatOf(name: string, head: Uint8Array): OpenSplatsOptions['format'] {
  const text = byteText(head);
  if (PLY_START.test(text)) return 'ply';
  if (text.startsWith('NGSP')) return 'spz';
  if (/\.splat$/i.test(name)) return 'splat';
  return head[0] === 0x1f && head[1] === 0x8b ? 'spz' : undefined;
}

/** Reads a file's header, and checks it against the file's size. */
export async function openSplats(
  source: SplatSource,
  { format, keepAxes = false }: OpenSplatsOptions = {},
): Promise<SplatFile> {
  const bytes = await openBytes(source);
  if (bytes.size === 0) throw fileError(bytes, 'the file is empty');
  const head = await readRange(bytes, 0, 256);
  const found = format ?? formatOf(bytes.name, head);
  if (found === 'ply') return openPly(bytes);
  if (found === 'spz') return openSpz(bytes, keepAxes);
  if (found === 'splat') return openDotSplat(bytes);
  if (/^(ÿþ|þÿ)/.test(byteText(head)))
    throw fileError(bytes, 'this is UTF-16 text; save it as ASCII or UTF-8');
  throw fileError(
    bytes,
    'expected Gaussian splats: PLY (whose first line is "ply"), .splat or .spz',
  );
}

/** Opens a file with its coarser levels of detail and its environment. */
export async function openScene(
  source: SplatSource,
  options: OpenSceneOptions = {},
): Promise<SplatScene> {
  const lods = [await openSplats(source, options)];
  const { coarser, warnings } = options.lods
    ? { coarser: options.lods, warnings: [] }
    : await findLods(source, options.among);
  if (!Array.isArray(coarser)) throw new InputError('lods must be an array of files');
  for (const each of coarser) lods.push(await openSplats(each, options));
  const environment =
    options.environment === undefined ? undefined : await openSplats(options.environment, options);
  return { lods, environment, warnings };
}

/** `name_1.ply`, `name_2.ply` and so on, up to the first gap. The ending may be in any case. */
async function findLods(
  source: SplatSource,
  among: Iterable<File> = [],
): Promise<{ coarser: SplatSource[]; warnings: string[] }> {
  const isPath = typeof source === 'string';
  const path = isPath ? source : ((source as Partial<File>).name ?? '');
  const [, folder, stem, ending] = /^(.*[/\\]|)(.*?)((?:\.compressed)?\.\w+|)$/is.exec(path)!;
  const neighbours: [string, SplatSource][] = isPath
    ? (await listFolder(folder || '.')).map((name) => [name, folder + name])
    : [...among].map((file) => [file.name, file]);

  const levels = new Map<number, readonly [string, SplatSource]>();
  for (const neighbour of neighbours) {
    const [name] = neighbour;
    const [, level, rest] = /^_([1-9]\d?)(.*)$/s.exec(name.slice(stem.length)) ?? [];
    const fits = name.startsWith(stem) && rest?.toLowerCase() === ending.toLowerCase();
    if (fits && (rest === ending || !levels.has(Number(level))))
      levels.set(Number(level), neighbour);
  }
  const coarser: SplatSource[] = [];
  while (levels.has(coarser.length + 1)) coarser.push(levels.get(coarser.length + 1)![1]);
  const gap = `${stem}_${coarser.length + 1}${ending}`;
  const warnings = [...levels]
    .filter(([level]) => level > coarser.length)
    .map(([, [name]]) => `${name} is not used as a level of detail, since there is no ${gap}`);
  return { coarser, warnings };
}
