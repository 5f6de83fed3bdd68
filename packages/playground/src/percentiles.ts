const MOST_SAMPLES = 50_000;

/** The range that leaves out `tail` of the finite values at each end, from an even sample. */
export function middleRange(values: ArrayLike<number>, tail: number): [low: number, high: number] {
  const length = Math.min(values.length, MOST_SAMPLES);
  const sample = Float64Array.from(
    { length },
    (_, k) => values[Math.floor((k * values.length) / length)],
  )
    .filter(Number.isFinite)
    .sort();
  const skipped = Math.floor(tail * sample.length);
  return [sample[skipped] ?? 0, sample.at(-1 - skipped) ?? 0];
}
