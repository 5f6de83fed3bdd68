import type { Engine } from '@isobit/engine';
import { packedLayout, tagsOf, type SplatFile } from '../files/splat-file.ts';
import { Pass, type PassOptions } from '../grid/passes.ts';
import type { Survey } from '../grid/survey.ts';
import { blocksOf, MOST_BLOCK } from '../space/blocks.ts';
import { Shelves } from '../space/shelves.ts';
import { Blobs } from './blobs.ts';
import { mergeDownTo } from './merge.ts';

/** Coarser levels of a file, each with half the splats of the one before, rounded up. */
export async function generateLevels(
  engine: Engine,
  survey: Survey,
  levels: number,
  options: PassOptions,
): Promise<SplatFile[]> {
  const { file, kept } = survey;
  const { name, shDegree } = file;
  const layout = packedLayout(shDegree);
  const [sorting, merging] = (['sort', 'merge'] as const).map(
    (phase) => new Pass(engine, phase, [file], options),
  );
  // The levels add up to the file's count, but for rounding and a last splat in each block.
  const shelves = new Shelves(4 * layout.stride * (kept + levels * Math.ceil(2 + kept / 1000)));
  const countOf = (level: number): number => shelves.size(level) / (4 * layout.stride);
  const blobs = new Blobs(file, Math.min(kept, MOST_BLOCK));
  let seen = 0;
  try {
    for await (const rows of blocksOf(sorting, survey, shDegree)) {
      const count = rows.length / layout.stride;
      blobs.load(rows);
      seen += count;
      for (let level = 0, wanted = seen; level < levels; level++) {
        wanted = Math.ceil(wanted / 2);
        mergeDownTo(blobs, Math.max(1, wanted - countOf(level)));
        shelves.add(level, blobs.rows());
        await merging.advance(level === 0 ? count : 0);
      }
    }
    await merging.advance(file.count - kept);
  } catch (error) {
    shelves.close();
    throw error;
  }
  return Array.from({ length: levels }, (_, level) => ({
    name,
    count: countOf(level),
    shDegree,
    layout,
    ...tagsOf(file),
    chunks: (size) =>
      shelves.read(level, new Float32Array(layout.stride * Math.min(size, countOf(level)))),
  }));
}
