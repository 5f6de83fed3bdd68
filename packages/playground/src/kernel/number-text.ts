/** The shortest text that gives the number back in its type. */
export function numberText(value: number | bigint, scalar: string): string {
  if (Object.is(value, -0)) return '-0';
  if (typeof value === 'bigint' || !/f(16|32)/.test(scalar) || !Number.isFinite(value))
    return String(value);
  for (let digits = 1; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
}
