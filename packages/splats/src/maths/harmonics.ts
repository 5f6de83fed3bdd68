import { tripleOf, type Triple } from '../files/splat-file.ts';
import { apply, transposed, type Matrix } from './rotation.ts';

/** The harmonics of degree 1 to 3 in the order and with the signs of 3DGS, each of mean square 1. */
function harmonicsAt([x, y, z]: Triple): number[] {
  const root = Math.sqrt;
  return [
    -root(3) * y,
    root(3) * z,
    -root(3) * x,
    root(15) * x * y,
    -root(15) * y * z,
    root(5 / 4) * (3 * z * z - 1),
    -root(15) * x * z,
    root(15 / 4) * (x * x - y * y),
    -root(35 / 8) * y * (3 * x * x - y * y),
    root(105) * x * y * z,
    -root(21 / 8) * y * (5 * z * z - 1),
    root(7 / 4) * z * (5 * z * z - 3),
    -root(21 / 8) * x * (5 * z * z - 1),
    root(105 / 4) * z * (x * x - y * y),
    -root(35 / 8) * x * (x * x - 3 * y * y),
  ];
}

/** Lebedev's weights for a cube's faces, edges and corners, which are exact up to degree 7. */
const WEIGHTS = [0, 1 / 21, 4 / 105, 9 / 280];

export type Term = readonly [to: number, from: number, factor: number];

/** How much of each coefficient goes into each, when a scene is turned or mirrored. No term is 0. */
export function harmonicTerms(turn: Matrix, coefficients: number): Term[] {
  const nodes = Array.from({ length: 27 }, (_, node) => {
    const step = tripleOf((axis) => (Math.floor(node / [1, 3, 9][axis]) % 3) - 1);
    const squared = step.filter(Boolean).length;
    const direction = tripleOf((axis) => step[axis] / Math.sqrt(squared || 1));
    const before = harmonicsAt(apply(transposed(turn), direction));
    return { weight: WEIGHTS[squared], after: harmonicsAt(direction), before };
  });
  const terms: Term[] = [];
  for (let to = 0; to < coefficients; to++) {
    for (let from = 0; from < coefficients; from++) {
      const sum = nodes.reduce((all, n) => all + n.weight * n.after[to] * n.before[from], 0);
      // Rounded, so that a quarter turn only moves coefficients where it should.
      const factor = Math.round(sum * 1e12) / 1e12;
      if (factor !== 0) terms.push([to, from, factor]);
    }
  }
  return terms;
}
