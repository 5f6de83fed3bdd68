import { seededRandom } from '@isobit/engine';

/** Rows of the given lengths, with seeded columns and weights of both signs. */
export function matrixWithRows(lengths, { weighted = true, seed = 1 } = {}) {
  const random = seededRandom(seed);
  const rowStarts = new Uint32Array(lengths.length + 1);
  lengths.forEach((length, row) => (rowStarts[row + 1] = rowStarts[row] + length));
  const entries = rowStarts[lengths.length];
  const columns = new Uint32Array(entries).map(() => random() * lengths.length);
  const weights = weighted ? new Float32Array(entries).map(() => 4 * random() - 2) : undefined;
  return { rowStarts, columns, weights };
}

export function randomVector(length, seed = 2) {
  const random = seededRandom(seed);
  return new Float32Array(length).map(() => 2 * random() - 1);
}

/** Each row's sum in f32, in the documented order: runs of 8, then pairs, level by level. */
export function orderedSums({ rowStarts, columns, weights }, x, lanes, form) {
  const { fround } = Math;
  return new Float32Array((rowStarts.length - 1) * lanes).map((_, place) => {
    const [row, lane] = [Math.floor(place / lanes), place % lanes];
    let level = [];
    for (let entry = rowStarts[row]; entry < rowStarts[row + 1]; entry++) {
      const value = fround(
        x[columns[entry] * lanes + lane] - (form === 'laplacian' ? x[place] : 0),
      );
      const run = (entry - rowStarts[row]) >> 3;
      level[run] = fround((level[run] ?? 0) + fround((weights?.[entry] ?? 1) * value));
    }
    while (level.length > 1) {
      const below = level;
      level = below.flatMap((sum, k) => (k % 2 ? [] : fround(sum + (below[k + 1] ?? 0))));
    }
    return level[0] ?? 0;
  });
}
