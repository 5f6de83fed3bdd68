import { listFolder } from '#platform';
import { Sample } from '../space/sample.ts';
import { counted, ORIGIN, type SplatFile, type SplatSource } from './splat-file.ts';

/** Fewer splats than this tell little about the extent of a scene. */
const FEW = 20;
const MOST_SIZE_RATIO = 4;

/** `name_1.ply`, `name_2.ply` and so on, up to the first gap. The ending may be in any case. */
export async function namedAsLevels(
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

/** For each axis: the ends of the bulk of a file's splats, their median, and their quartiles. */
async function extentOf(file: SplatFile, signal?: AbortSignal): Promise<number[][]> {
  const sample = await Sample.of(file, signal);
  return (file.offset ?? ORIGIN).map((offset, axis) =>
    sample.quantiles(axis, 0.02, 0.5, 0.98, 0.25, 0.75).map((value) => value + offset),
  );
}

const sizeOf = (extent: number[][]): number => Math.max(...extent.map(([a, , b]) => b - a));

/** Gives a function that tells why a file cannot be a coarser level of `finest`, if it cannot. */
export function levelJudge(
  finest: SplatFile,
  signal?: AbortSignal,
): (file: SplatFile, finer: SplatFile) => Promise<string | undefined> {
  let whole: number[][] | undefined;
  return async (file, finer) => {
    if (file.count >= finer.count)
      return `it has ${counted(file.count)}, and the level before it ${finer.count}`;
    if (file.count === 0) return 'it has no splats';
    whole ??= await extentOf(finest, signal);
    const [extent, size] = [await extentOf(file, signal), sizeOf(whole)];
    const margin = size * (file.count < FEW ? 1 : 0.1);
    const isOutside = ([low, , high]: number[], axis: number): boolean =>
      extent[axis][1] < low - margin || extent[axis][1] > high + margin;
    if (whole.some(isOutside)) return 'its splats are somewhere else';
    const ratio = sizeOf(extent) / size;
    const isOtherSize = ratio > MOST_SIZE_RATIO || ratio < 1 / MOST_SIZE_RATIO;
    if (file.count < FEW) return undefined;
    if (isOtherSize) return 'it covers a space of another size';
    const isMissed = ([, , , lower, upper]: number[], axis: number): boolean =>
      extent[axis][0] > lower + margin || extent[axis][2] < upper - margin;
    return whole.some(isMissed) ? 'it covers only a part of the scene' : undefined;
  };
}
