/** SOG's codebooks of 256 values, by dynamic programming. */
const CODES = 256;
const BINS = 2048;
const MOST_VALUES = 1 << 20;

/** Sorted values in runs that are each few and narrow: the running sums of w, w x and w x². */
function binned(sorted: Float32Array, weightOf: (value: number) => number): number[][] {
  const [mostCount, mostWidth] = [sorted.length / BINS, (sorted.at(-1)! - sorted[0]) / BINS];
  const sums = [[0], [0], [0]];
  for (let start = 0, end = 0; start < sorted.length; start = end) {
    let total = 0;
    do total += sorted[end++];
    while (
      sorted[end] === sorted[end - 1] ||
      (end - start < mostCount && sorted[end] - sorted[start] < mostWidth)
    );
    const mean = total / (end - start);
    const weight = (end - start) * weightOf(mean);
    [1, mean, mean * mean].forEach((term, k) => sums[k].push(sums[k].at(-1)! + weight * term));
  }
  return sums;
}

/** A large array is thinned, and keeps its ends. */
function sortedSample(values: Float32Array): Float32Array {
  if (values.length <= MOST_VALUES) return values.toSorted();
  const sample = new Float32Array(MOST_VALUES);
  for (let k = 0; k < MOST_VALUES; k++) sample[k] = values[(k * 2654435761) % values.length];
  [sample[0], sample[1]] = [values[0], values[0]];
  for (let k = 0; k < values.length; k++) {
    if (values[k] < sample[0]) sample[0] = values[k];
    if (values[k] > sample[1]) sample[1] = values[k];
  }
  return sample.sort();
}

/** The 256 ascending values that stand for some finite ones with the least weighted squared error. */
export function codebookOf(
  values: Float32Array,
  weightOf: (value: number) => number = () => 1,
): Float32Array {
  const [weights, firsts, seconds] = binned(sortedSample(values), weightOf);
  const bins = weights.length - 1;
  const meanOf = (from: number, to: number): number =>
    (firsts[to] - firsts[from]) / (weights[to] - weights[from]);
  const errorOf = (from: number, to: number): number =>
    seconds[to] - seconds[from] - meanOf(from, to) * (firsts[to] - firsts[from]);

  // The best start of the last run never falls as its end rises, so each search can be halved.
  const used = Math.min(CODES, bins);
  const starts = Array.from({ length: used }, () => new Uint16Array(bins + 1));
  let errors = Float64Array.from(weights, (_, to) => errorOf(0, to));
  for (let code = 1; code < used; code++) {
    const next = new Float64Array(bins + 1).fill(Infinity);
    const search = (low: number, high: number, least: number, most: number): void => {
      if (low > high) return;
      const to = (low + high) >> 1;
      for (let from = least; from <= most && from < to; from++) {
        const error = errors[from] + errorOf(from, to);
        if (error >= next[to]) continue;
        next[to] = error;
        starts[code][to] = from;
      }
      search(low, to - 1, least, starts[code][to]);
      search(to + 1, high, starts[code][to], most);
    };
    search(code + 1, bins, code, bins);
    errors = next;
  }
  const book = new Float32Array(CODES);
  for (let code = used - 1, to = bins; code >= 0; to = starts[code--][to])
    book[code] = meanOf(starts[code][to], to);
  return book.fill(book[used - 1], used);
}

/** The first of the entries that are nearest to a value. */
export function codeOf(book: Float32Array, value: number): number {
  let code = 0;
  for (let step = CODES / 2; step > 0; step >>= 1) {
    const next = code + step;
    if (book[next - 1] < book[next] && book[next - 1] + book[next] < 2 * value) code = next;
  }
  return code;
}
