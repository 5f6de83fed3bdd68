import { listFolder } from '#platform';
import { abortable, type WaitOptions } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import type { ByteSource, Folder } from '../platform/types.ts';
import { openBytes, readRange } from './bytes.ts';
import { openDotSplat } from './dot-splat.ts';
import { levelJudge, namedAsLevels } from './find-lods.ts';
import { folderAround } from './folders.ts';
import { readJson } from './json.ts';
import { byteText, PLY_START } from './ply-header.ts';
import { openPly } from './ply.ts';
import { fileError, type SplatFile, type SplatScene, type SplatSource } from './splat-file.ts';
import { openSpz } from './spz.ts';
import { openTiles, TILES_FORMAT } from './tile-index.ts';

export interface OpenSplatsOptions extends WaitOptions {
  /** Needed only for a `.splat` or CSV file that has another name, or none. */
  readonly format?: 'ply' | 'splat' | 'spz' | 'sog' | 'gltf' | 'csv';
  /** Leaves SPZ and glTF in their own axes, where PLY's are right, down, front. */
  readonly keepAxes?: boolean;
  /** Where the source is a `File`: the files among which to find its parts and its levels. */
  readonly among?: Iterable<File>;
}

export interface OpenSceneOptions extends OpenSplatsOptions {
  /**
   * The coarser levels, finest first, which are taken unchecked. Without it they are found by their
   * names: `name_1.ply`, `name_2.ply` and so on, up to the first gap. One found so must be
   * readable, have fewer splats than the level before and cover about the same space, or it is left
   * out with a warning.
   */
  readonly lods?: readonly SplatSource[];
  readonly environment?: SplatSource;
}

type Format = NonNullable<OpenSplatsOptions['format']> | 'json' | 'html';

const MANIFESTS = ['lod-meta.json', 'meta.json', 'index.json'];
const EXPECTED =
  'expected Gaussian splats: PLY (whose first line is "ply"), .splat, SPZ, SOG, glTF or CSV';

function formatOf(name: string, head: string): Format | undefined {
  if (PLY_START.test(head)) return 'ply';
  if (head.startsWith('NGSP')) return 'spz';
  if (/\.splat$/i.test(name)) return 'splat';
  if (head.startsWith('\x1f')) return 'spz';
  if (head.startsWith('PK')) return 'sog';
  if (head.startsWith('glTF')) return 'gltf';
  if (/^(ï»¿)?\s*\{/.test(head)) return 'json';
  if (/^\s*<!doctype html/i.test(head)) return 'html';
  return /\.[ct]sv$/i.test(name) ? 'csv' : undefined;
}

async function openManifest(
  bytes: ByteSource,
  folder: Folder,
  { keepAxes = false, signal }: OpenSplatsOptions,
): Promise<SplatFile | SplatScene> {
  const json = await readJson(bytes);
  if (json.format === TILES_FORMAT) return openTiles(bytes, json, folder, signal);
  if (json.accessors) return (await import('./gltf.ts')).openGltf(bytes, folder, keepAxes);
  if (json.means) return (await import('../sog/open-sog.ts')).openSog(bytes, json, folder);
  if (json.tree) return (await import('../sog/open-streamed.ts')).openStreamed(bytes, json, folder);
  if (json.totalLevel)
    throw fileError(bytes, "this is an LCC scene, which isobit/lcc's openLcc opens");
  throw fileError(bytes, `expected JSON to be glTF, or a scene's ${MANIFESTS.join(', ')}`);
}

/** A folder stands for the manifest in it. */
async function manifestIn(path: string): Promise<string> {
  const inside = await listFolder(path);
  const name = MANIFESTS.find((each) => inside.includes(each));
  return name ? path.replace(/[/\\]?$/, '/') + name : path;
}

async function open(
  given: SplatSource,
  options: OpenSplatsOptions,
): Promise<SplatFile | SplatScene> {
  const { keepAxes = false, among, signal } = options;
  const source = typeof given === 'string' ? await manifestIn(given) : given;
  const bytes = await openBytes(source);
  if (bytes.size === 0) throw fileError(bytes, 'the file is empty');
  const head = byteText(await readRange(bytes, 0, 256));
  const format = options.format ?? formatOf(bytes.name, head);
  if (format !== 'splat' && /^(ÿþ|þÿ)/.test(head))
    throw fileError(bytes, 'this is UTF-16 text; save it as ASCII or UTF-8');
  switch (format) {
    case 'ply':
      return openPly(bytes);
    case 'spz':
      return openSpz(bytes, keepAxes, signal);
    case 'splat':
      return openDotSplat(bytes);
    case 'csv':
      return (await import('./csv.ts')).openCsv(bytes, signal);
    case 'sog':
      return (await import('../sog/open-bundle.ts')).openBundle(bytes);
    case 'html':
      return (await import('../sog/open-bundle.ts')).openViewerPage(bytes);
    case 'gltf':
      return (await import('./gltf.ts')).openGltf(bytes, folderAround(source, among), keepAxes);
    case 'json':
      return openManifest(bytes, folderAround(source, among), options);
    default:
      throw fileError(bytes, EXPECTED);
  }
}

/**
 * Reads a file's header, and checks it against the file's size. A scene gives its finest level.
 *
 * - PLY is ASCII or binary of either byte order, with floats or doubles. Properties are found by
 *   name, in any order and case, with or without CloudCompare's `scalar_`. Others, and other
 *   elements, are ignored. `red`, `green` and `blue` can stand for `f_dc`, and `opacity_linear` for
 *   `opacity`. Without `scale_2` (2DGS), the third size is 0. CSV has the same names.
 * - In `.splat`, a quaternion byte `v` means `v / 127.5 - 1`.
 * - glTF's splats are placed by its nodes. Compressed, indexed and sparse data is refused.
 * - An opacity above 1, which `opacity_linear` and SOG 3 can hold, is lowered to 1 and counted in a
 *   warning. Harmonics of degree 4 are cut to 3, with a warning.
 * - A truncated file, a header that claims too much, a mesh or a plain point cloud is an
 *   `InputError`, from the header alone wherever the file's size shows it. More data than the
 *   header declares is a warning for binary PLY, and an `InputError` for ASCII.
 */
export async function openSplats(
  source: SplatSource,
  options: OpenSplatsOptions = {},
): Promise<SplatFile> {
  const opened = await abortable(options.signal, () => open(source, options));
  return 'lods' in opened ? opened.lods[0] : opened;
}

/** Opens a file with its coarser levels of detail and its environment. */
export async function openScene(
  source: SplatSource,
  given: OpenSceneOptions = {},
): Promise<SplatScene> {
  const options = { ...given, among: [...(given.among ?? [])] };
  const { lods: listed, signal } = options;
  if (listed !== undefined && !Array.isArray(listed))
    throw new InputError('lods must be an array of files');
  const opened = await abortable(signal, () => open(source, options));
  const environment =
    options.environment === undefined ? undefined : await openSplats(options.environment, options);
  if ('lods' in opened) {
    if (listed?.length) throw fileError(opened.lods[0], 'this scene lists its own levels');
    return { ...opened, environment: environment ?? opened.environment };
  }

  const lods = [opened];
  const { coarser, warnings } = listed
    ? { coarser: listed, warnings: [] as string[] }
    : await namedAsLevels(source, options.among);
  const judge = levelJudge(opened, signal);
  for (const each of coarser) {
    const file = await openSplats(each, options).catch((error: unknown) => {
      // A neighbour that nobody asked for, such as a mesh, is no reason to refuse the scene.
      if (listed || !(error instanceof InputError)) throw error;
      warnings.push(`${error.message}; so it is not used as a level of detail`);
    });
    if (!file) break;
    const doubt = listed ? undefined : await judge(file, lods.at(-1)!);
    if (doubt) {
      const cure = 'name it with --lod (in the library, lods) if it is one';
      warnings.push(`${file.name} is not used as a level of detail, since ${doubt}; ${cure}`);
      break;
    }
    lods.push(file);
  }
  return { lods, environment, warnings };
}
