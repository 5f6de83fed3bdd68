/** Which part of a scan each opened file is. The fields show the guess, and can correct it. */
import { bartStem, USUAL_NAMES } from '@isobit/io/nufft/read';
import type { Input } from '../state/input.ts';

type Part = 'points' | 'samples' | 'weights' | 'maps';

const ROLES = { points: 'points', weights: 'weights', maps: 'maps', samples: 'values' } as const;
const HEADER_BYTES = 512;

function partByName(name: string): Part | undefined {
  const words = name
    .toLowerCase()
    .replace(/.*\/|\.\w+$/g, '')
    .split(/[^a-z]+/);
  const parts = (Object.keys(ROLES) as Part[]).filter((part) =>
    USUAL_NAMES[ROLES[part]]
      .flatMap((usual) => usual.split(','))
      .some((usual) => usual.length > 1 && words.includes(usual)),
  );
  return parts.length === 1 ? parts[0] : undefined;
}

async function partsOf(file: File, files: readonly File[]): Promise<Part[]> {
  const stem = bartStem(file.name);
  const header = files.find(({ name }) => stem !== undefined && name === `${stem}.hdr`) ?? file;
  const start = await header.slice(0, HEADER_BYTES).text();
  const named = partByName(file.name);
  if (named === 'weights' || named === 'maps' || named === 'points') return [named];
  if (start.startsWith('PK')) return ['points', 'samples'];
  // BART's arrays are all complex, and its samples start with an axis of one.
  if (stem !== undefined) return [/Dimensions\s+[23]\s/i.test(start) ? 'points' : 'samples'];
  if (/'descr':\s*'.?c/.test(start)) return ['samples'];
  // Real samples are rare, and "k-space" is said of the points too.
  return [named && !/ksp/i.test(file.name) ? named : 'points'];
}

/** Files complete a scan that lacks them. Points or samples that it has already start another. */
export async function withScanFiles(files: readonly File[], current: Input): Promise<Input> {
  const arrays = files.filter(({ name }) => /\.(np[yz]|cfl|hdr)$/i.test(name));
  const found: Partial<Record<Part, File[]>> = {};
  for (const file of arrays.length > 0 ? arrays : files)
    for (const part of await partsOf(file, files)) (found[part] ??= []).push(file);
  const isAnother =
    current.files.length === 0 ||
    (['points', 'samples'] as const).some((part) => found[part] && current.values[part]?.length);
  return { files, values: { ...(!isAnother && current.values), ...found } };
}
