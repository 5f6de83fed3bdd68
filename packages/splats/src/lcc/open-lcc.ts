import { listFolder } from '#platform';
import { abortable, type WaitOptions } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { decodeBlocks, openBytes, readRange, viewOf, type Table } from '../files/bytes.ts';
import {
  fileError,
  isTriple,
  packedLayout,
  tagsOf,
  type SplatTags,
  type SplatFile,
  type SplatScene,
  type SplatSource,
} from '../files/splat-file.ts';
import { MOST_LODS } from '../grid/build-grid.ts';
import type { Range } from '../grid/survey.ts';
import type { ByteSource } from '../platform/types.ts';
import { decodeHarmonics, decodeRecords } from './decode.ts';

/** The path of a manifest or its folder, a scene's `File`s, or its files by name. */
export type LccSource = string | Iterable<File> | ReadonlyMap<string, SplatSource>;

interface Manifest {
  readonly counts: readonly number[];
  readonly hasSh: boolean;
  readonly tags: SplatTags;
  readonly warnings: readonly string[];
  /** The first of these attributes that there is. */
  range(...names: string[]): Range;
}

const RECORD_BYTES = 32;
const MOST_MANIFEST_BYTES = 1 << 20;
const MOST_INDEX_BYTES = 1 << 30;

/** The scene's files by lower-case name, and which is the manifest. */
async function listScene(
  source: LccSource,
): Promise<{ manifest: ByteSource; files: Map<string, SplatSource> }> {
  let entries: (readonly [string, SplatSource])[];
  let named: string | undefined;
  if (typeof source === 'string') {
    const inside = await listFolder(source);
    named = inside.length === 0 ? source : undefined;
    const folder = named ? source.replace(/[^/\\]*$/, '') : source.replace(/[/\\]?$/, '/');
    entries = (named ? await listFolder(folder || '.') : inside).map((name) => [
      name,
      folder + name,
    ]);
  } else if (source instanceof Map) {
    entries = [...source];
  } else if (Symbol.iterator in Object(source)) {
    entries = Array.from(source as Iterable<File>, (file) => [file.name, file]);
  } else {
    throw new InputError('expected a path, or the files of an LCC scene');
  }
  const files = new Map(entries.map(([name, file]) => [name.toLowerCase(), file]));
  const manifests = [...files.keys()].filter((name) => name.endsWith('.lcc'));
  if (named === undefined && manifests.length !== 1) {
    const where = typeof source === 'string' ? `${source}: ` : '';
    throw new InputError(`${where}expected one .lcc file in the scene, found ${manifests.length}`);
  }
  return { manifest: await openBytes(named ?? files.get(manifests[0])!, manifests[0]), files };
}

async function readManifest(source: ByteSource): Promise<Manifest> {
  const expected = (what: string): never => {
    throw fileError(source, `expected an LCC manifest with ${what}`);
  };
  const text = new TextDecoder().decode(await readRange(source, 0, MOST_MANIFEST_BYTES));
  let meta;
  try {
    meta = JSON.parse(text);
  } catch (error) {
    expected(`valid JSON of at most 1 MiB (${(error as Error).message})`);
  }
  const {
    splats,
    totalLevel,
    attributes,
    fileType,
    encoding = 'COMPRESS',
    shift,
    scale,
  } = meta ?? {};
  const hasLevels = Array.isArray(splats) && splats.length > 0 && splats.length <= MOST_LODS;
  if (!hasLevels || splats.length !== totalLevel) expected('"totalLevel" counts in "splats"');
  if (!Array.isArray(attributes)) expected('"attributes"');
  if (encoding !== 'COMPRESS') expected('the encoding "COMPRESS"');

  const find = (name: string): Range | undefined =>
    attributes.find((each: { name?: string }) => each?.name === name);
  const isMoved = [shift, scale].some(
    (vector, k) => Array.isArray(vector) && vector.some((value) => value !== k),
  );
  return {
    counts: splats,
    tags: tagsOf(meta),
    hasSh: fileType === 'Quality' || (fileType !== 'Portable' && find('shcoef') !== undefined),
    warnings: isMoved ? [`${source.name}: its shift and scale are not applied`] : [],
    range(...names) {
      const range = names.map(find).find(Boolean);
      return range && isTriple(range.min) && isTriple(range.max)
        ? range
        : expected(`a range for "${names[0]}"`);
    },
  };
}

/** The parts of the data that hold each level, with neighbours joined. */
async function readIndex(source: ByteSource, counts: readonly number[]): Promise<Table[][]> {
  const entryBytes = 4 + 16 * counts.length;
  if (source.size % entryBytes !== 0 || source.size > MOST_INDEX_BYTES)
    throw fileError(
      source,
      `expected entries of ${entryBytes} bytes, and at most 1 GiB of them; is it truncated?`,
    );
  const view = viewOf(await readRange(source, 0, source.size));
  return counts.map((expected, lod) => {
    const runs: { start: number; count: number; rowBytes: number }[] = [];
    let total = 0;
    for (let at = 4 + 16 * lod; at < view.byteLength; at += entryBytes) {
      const [count, start] = [view.getUint32(at, true), Number(view.getBigUint64(at + 4, true))];
      const last = runs.at(-1);
      total += count;
      if (last && last.start + last.count * RECORD_BYTES === start) last.count += count;
      else if (count > 0) runs.push({ start, count, rowBytes: RECORD_BYTES });
    }
    if (total === expected) return runs;
    throw fileError(
      source,
      `level ${lod} has ${total} splats, and the manifest claims ${expected}`,
    );
  });
}

function checkHolds(source: ByteSource, bytes: number): void {
  if (source.size < bytes)
    throw fileError(
      source,
      `the file is truncated: it has ${source.size} bytes, and the index needs ${bytes}`,
    );
}

function openLevel(
  manifest: Manifest,
  runs: readonly Table[],
  data: ByteSource,
  harmonics: ByteSource | undefined,
): Omit<SplatFile, 'name'> {
  const shDegree = harmonics ? 3 : 0;
  const layout = packedLayout(shDegree);
  const [scales, sh] = [manifest.range('scale'), harmonics && manifest.range('shcoef')];
  for (const { start, count } of runs) {
    checkHolds(data, start + count * RECORD_BYTES);
    if (harmonics) checkHolds(harmonics, 2 * (start + count * RECORD_BYTES));
  }
  const count = runs.reduce((total, run) => total + run.count, 0);
  // Cells that share their bytes could claim billions of splats from a small file.
  checkHolds(data, count * RECORD_BYTES);

  // Cells may be small, so a chunk is filled from as many as it takes.
  async function* chunks(size: number): AsyncGenerator<Float32Array> {
    const most = Math.min(size, count);
    const records = new Uint8Array(most * RECORD_BYTES);
    const words = new Uint8Array(harmonics ? 2 * records.length : 0);
    const buffer = new Float32Array(most * layout.stride);
    let filled = 0;
    for (const run of runs) {
      const end = run.start + run.count * RECORD_BYTES;
      for (let at = run.start; at < end;) {
        const length = Math.min(end - at, records.length - filled);
        await data.read(records.subarray(filled, filled + length), at);
        await harmonics?.read(words.subarray(2 * filled, 2 * (filled + length)), 2 * at);
        at += length;
        filled += length;
        if (filled < records.length && (at < end || run !== runs.at(-1))) continue;
        const rows = buffer.subarray(0, (filled / RECORD_BYTES) * layout.stride);
        decodeRecords(viewOf(records), RECORD_BYTES, scales, layout, rows);
        if (sh) decodeHarmonics(viewOf(words), 2 * RECORD_BYTES, sh, rows);
        filled = 0;
        yield rows;
      }
    }
  }
  return { count, shDegree, layout, ...manifest.tags, chunks };
}

function openEnvironment(manifest: Manifest, source: ByteSource): SplatFile {
  const shDegree = manifest.hasSh ? 3 : 0;
  const layout = packedLayout(shDegree);
  const rowBytes = RECORD_BYTES * (manifest.hasSh ? 3 : 1);
  const count = source.size / rowBytes;
  if (!Number.isInteger(count))
    throw fileError(source, `the file is truncated: expected records of ${rowBytes} bytes`);
  const scales = manifest.range('envscale', 'scale');
  const sh = manifest.hasSh && manifest.range('envshcoef', 'shcoef');
  const decode = (block: DataView, rows: Float32Array): void => {
    decodeRecords(block, rowBytes, scales, layout, rows);
    if (sh) decodeHarmonics(new DataView(block.buffer, RECORD_BYTES), rowBytes, sh, rows);
  };
  const chunks: SplatFile['chunks'] = (size) =>
    decodeBlocks(source, { start: 0, count, rowBytes }, size, layout.stride, decode);
  return { name: source.name, count, shDegree, layout, ...manifest.tags, chunks };
}

/**
 * Opens an LCC scene. Each level has its splats in the order of the index. It reads version 5, with
 * file names in any case. `shift`, `scale` and the collision mesh are not applied.
 */
export function openLcc(source: LccSource, { signal }: WaitOptions = {}): Promise<SplatScene> {
  return abortable(signal, () => openFiles(source));
}

async function openFiles(source: LccSource): Promise<SplatScene> {
  const { manifest: manifestFile, files } = await listScene(source);
  const manifest = await readManifest(manifestFile);
  const open = (name: string): Promise<ByteSource> => {
    if (files.has(name)) return openBytes(files.get(name)!, name);
    throw fileError(manifestFile, `expected ${name} beside it`);
  };
  const levels = await readIndex(await open('index.bin'), manifest.counts);
  const data = await open('data.bin');
  const harmonics = manifest.hasSh ? await open('shcoef.bin') : undefined;
  return {
    lods: levels.map((runs) => ({
      name: data.name,
      ...openLevel(manifest, runs, data, harmonics),
    })),
    environment: files.has('environment.bin')
      ? openEnvironment(manifest, await open('environment.bin'))
      : undefined,
    warnings: manifest.warnings,
  };
}
