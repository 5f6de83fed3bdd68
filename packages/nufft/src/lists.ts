export const productOf = (sides: readonly number[]): number => sides.reduce((a, b) => a * b, 1);

export function times<T>(count: number, make: (position: number) => T): T[] {
  return Array.from({ length: count }, (_, position) => make(position));
}

/** The lanes of a uniform that has one for each axis. */
export function threeLanes(perAxis: readonly number[]): [number, number, number] {
  const [first, second = 1, third = 1] = perAxis;
  return [first, second, third];
}
