const dot = (a: readonly number[], b: readonly number[]): number =>
  a.reduce((sum, own, at) => sum + own * b[at], 0);

/** Gives a function from a target to the mix of `columns` nearest it, by modified Gram–Schmidt. */
export function leastSquares(
  columns: readonly (readonly number[])[],
): (target: readonly number[]) => number[] {
  const basis: number[][] = [];
  const project = (vector: readonly number[]): { shares: number[]; rest: number[] } => {
    let rest = [...vector];
    const shares = basis.map((direction) => {
      const share = dot(direction, rest) / dot(direction, direction);
      rest = rest.map((own, at) => own - share * direction[at]);
      return share;
    });
    return { shares, rest };
  };
  const triangle = columns.map((column) => {
    const { shares, rest } = project(column);
    basis.push(rest);
    return shares;
  });
  return (target) => {
    const mix = project(target).shares;
    for (let column = mix.length - 1; column > 0; column--)
      triangle[column].forEach((share, row) => (mix[row] -= share * mix[column]));
    return mix;
  };
}
