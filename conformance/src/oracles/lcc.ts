/** Decodes an LCC scene in f64, and holds it against the splats that it was made from. */
import { cellsOf, extentOf, isKept, type Splat } from './splat-scenes.ts';

type Files = ReadonlyMap<string, Uint8Array>;
type Extent = Record<'min' | 'max', readonly number[]>;

/** What a renderer makes of a splat. */
export interface Look {
  readonly position: readonly number[];
  readonly rgba: readonly number[];
  readonly size: readonly number[];
  /** Of unit length. */
  readonly rotation: readonly number[];
  readonly sh: readonly (readonly number[])[];
}

const C0 = 0.28209479177387814;
const SH_CODES = [2047, 1023, 2047];
/** Half a step, and a little for f32 arithmetic. */
const ROUNDING = 0.52;

export function lookOf({ position, colour, opacity, scale, rotation, sh }: Splat): Look {
  const length = Math.hypot(...rotation);
  return {
    position,
    rgba: [
      ...colour.map((c) => Math.min(Math.max(0.5 + C0 * c, 0), 1)),
      1 / (1 + Math.exp(-opacity)),
    ],
    size: scale.map(Math.exp),
    rotation: length < 1.1e-38 ? [1, 0, 0, 0] : rotation.map((part) => part / length),
    sh: sh.map((channel) => Array.from({ length: 15 }, (_, j) => channel[j] ?? 0)),
  };
}

function fail(problem: string): never {
  throw new Error(`LCC: ${problem}`);
}

function same(what: string, found: unknown, expected: unknown): void {
  const [a, b] = [found, expected].map((value) => JSON.stringify(value));
  if (a !== b) fail(`${what} is ${a}, not ${b}`);
}

function near(what: string, found: number, expected: number, tolerance: number): void {
  if (!(Math.abs(found - expected) <= tolerance + 3e-7 * Math.abs(expected) + 1e-24))
    fail(`${what} is ${found}, over ${tolerance} from ${expected}`);
}

/** Throws unless two looks agree to within LCC's steps over these ranges. */
export function checkLook(found: Look, expected: Look, sizes: Extent, sh?: Extent): void {
  const step = ({ min, max }: Extent, k: number, codes: number): number =>
    (max[k] - min[k]) / codes;
  if (found.position.some((value, k) => value !== expected.position[k]))
    fail(`a position is ${found.position}, not ${expected.position}`);
  found.rgba.forEach((value, k) => near('a colour', value, expected.rgba[k], ROUNDING / 255));
  found.size.forEach((value, k) =>
    near('a size', value, expected.size[k], ROUNDING * step(sizes, k, 65535)),
  );
  const cosine = found.rotation.reduce((total, part, k) => total + part * expected.rotation[k], 0);
  near('the error in degrees', (360 / Math.PI) * Math.acos(Math.min(Math.abs(cosine), 1)), 0, 0.28);
  for (let k = 0; sh && k < 3; k++) {
    const tolerance = ROUNDING * step(sh, k, SH_CODES[k]);
    found.sh[k].forEach((value, j) => near('a coefficient', value, expected.sh[k][j], tolerance));
  }
}

const viewAt = (bytes: Uint8Array, at: number): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset + at, bytes.length - at);

function decode(record: DataView, words: DataView | undefined, sizes: Extent, sh: Extent): Look {
  const mix = ({ min, max }: Extent, k: number, t: number): number =>
    min[k] + (max[k] - min[k]) * t;
  const word = record.getUint32(22, true);
  const xyzw = [0, 10, 20].map((shift) => (((word >>> shift) & 1023) / 1023 - 0.5) * Math.SQRT2);
  xyzw.splice(word >>> 30, 0, Math.sqrt(1 - xyzw.reduce((total, part) => total + part * part, 0)));
  if (record.getUint16(26) || record.getUint32(28) || words?.getUint32(60))
    fail('padding is not zero');
  const coefficient = (k: number, j: number): number =>
    mix(sh, k, ((words!.getUint32(4 * j, true) >>> [0, 11, 21][k]) & SH_CODES[k]) / SH_CODES[k]);
  return {
    position: [0, 4, 8].map((at) => record.getFloat32(at, true)),
    rgba: [12, 13, 14, 15].map((at) => record.getUint8(at) / 255),
    size: [0, 1, 2].map((k) => mix(sizes, k, record.getUint16(16 + 2 * k, true) / 65535)),
    rotation: [xyzw[3], xyzw[0], xyzw[1], xyzw[2]],
    sh: words ? [0, 1, 2].map((k) => Array.from({ length: 15 }, (_, j) => coefficient(k, j))) : [],
  };
}

export const manifestIn = (files: Files): ReturnType<typeof JSON.parse> =>
  JSON.parse(new TextDecoder().decode(files.get('meta.lcc')));

export const attributeIn = (files: Files, name: string): Extent =>
  manifestIn(files).attributes.find((each: { name: string }) => each.name === name);

/** Checks the ranges that the manifest gives these looks, and gives them. */
function checkRanges(
  files: Files,
  prefix: string,
  looks: Look[],
  hasSh: boolean,
): [Extent, Extent] {
  const [sizes, sh] = ['scale', 'shcoef'].map((name) => attributeIn(files, prefix + name));
  const expected = extentOf(looks.map(({ size }) => size));
  for (const end of ['min', 'max'] as const)
    sizes[end].forEach((size, k) =>
      near(`the ${end} of ${prefix}scale`, size, expected[end][k], 0),
    );
  const ends = looks.flatMap((look) =>
    [Math.min, Math.max].map((pick) => look.sh.map((c) => pick(...c))),
  );
  const range = hasSh ? extentOf(ends) : { min: [0, 0, 0], max: [1, 1, 1] };
  same(`${prefix}shcoef`, [sh.min, sh.max], [range.min, range.max]);
  return [sizes, sh];
}

export interface ExpectedScene {
  readonly lods: readonly (readonly Splat[])[];
  readonly cellSize: readonly number[];
  readonly hasSh: boolean;
  readonly environment?: readonly Splat[];
}

/** Throws unless every byte of the scene is what the format asks for. */
export function checkLcc(
  files: Files,
  { lods, cellSize, hasSh, environment }: ExpectedScene,
): void {
  const meta = manifestIn(files);
  const kept = lods.map((splats) => splats.filter(isKept));
  const looks = kept.flat().map(lookOf);
  const entryBytes = 4 + 16 * lods.length;
  const expected = {
    version: '5.0',
    encoding: 'COMPRESS',
    fileType: hasSh ? 'Quality' : 'Portable',
    totalLevel: lods.length,
    splats: kept.map(({ length }) => length),
    totalSplats: looks.length,
    cellLengthX: cellSize[0],
    cellLengthY: cellSize[1],
    indexDataSize: entryBytes,
    boundingBox: extentOf(looks.map(({ position }) => position)),
  };
  for (const [key, value] of Object.entries(expected)) same(key, meta[key], value);
  if (!/^[0-9a-f]{32}$/.test(meta.guid)) fail(`the guid is ${meta.guid}`);
  const [alphas, opacity] = [
    extentOf(looks.map(({ rgba }) => [rgba[3]])),
    attributeIn(files, 'opacity'),
  ];
  for (const end of ['min', 'max'] as const) near('opacity', opacity[end][0], alphas[end][0], 1e-9);

  const cells = cellsOf(lods, cellSize);
  const [index, data, harmonics] = ['index', 'data', 'shcoef'].map((name) =>
    files.get(`${name}.bin`),
  );
  same(
    'the sizes of the files',
    [index?.length, data?.length, harmonics?.length],
    [cells.length * entryBytes, 32 * looks.length, hasSh ? 64 * looks.length : undefined],
  );
  const [sizes, sh] = checkRanges(files, '', looks, hasSh);
  let offset = 0;
  cells.forEach((cell, k) => {
    same('a cell', viewAt(index!, k * entryBytes).getUint32(0, true), cell.x + 65536 * cell.y);
    cell.lods.forEach((splats, lod) => {
      const entry = viewAt(index!, k * entryBytes + 4 + 16 * lod);
      same(
        `level ${lod} of cell ${cell.x}, ${cell.y}`,
        [entry.getUint32(0, true), Number(entry.getBigUint64(4, true)), entry.getUint32(12, true)],
        [splats.length, splats.length > 0 ? offset : 0, 32 * splats.length],
      );
      for (const splat of splats) {
        const found = decode(
          viewAt(data!, offset),
          harmonics && viewAt(harmonics, 2 * offset),
          sizes,
          sh,
        );
        checkLook(found, lookOf(splat), sizes, hasSh ? sh : undefined);
        offset += 32;
      }
    });
  });
  checkEnvironment(files, environment?.filter(isKept).map(lookOf), hasSh);
}

function checkEnvironment(files: Files, looks: Look[] | undefined, hasSh: boolean): void {
  const [bytes, step] = [files.get('environment.bin'), hasSh ? 96 : 32];
  same('the size of environment.bin', bytes?.length, looks && step * looks.length);
  if (!bytes || !looks) return;
  const { min, max } = attributeIn(files, 'position');
  same('position', { min, max }, extentOf(looks.map(({ position }) => position)));
  const [sizes, sh] = checkRanges(files, 'env', looks, hasSh);
  looks.forEach((look, k) => {
    const found = decode(
      viewAt(bytes, k * step),
      hasSh ? viewAt(bytes, k * step + 32) : undefined,
      sizes,
      sh,
    );
    checkLook(found, look, sizes, hasSh ? sh : undefined);
  });
}
