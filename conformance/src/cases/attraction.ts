import { sparseMatrix, springAccelerations } from '@isobit/graph';
import golden from '../../golden/attraction.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { checkClose, defineCase, type Area, type Case } from '../suite/case.ts';

const DEGREES = [3, 0, 1, 8, 9, 70, 0, 25];
const STRENGTH = 0.3;

function problem(): Record<'rowStarts' | 'columns', Uint32Array> &
  Record<'weights' | 'x', Float32Array> {
  const dice = new Dice(DEGREES.length);
  const rowStarts = new Uint32Array(DEGREES.length + 1);
  DEGREES.forEach((degree, node) => (rowStarts[node + 1] = rowStarts[node] + degree));
  const columns = dice.words(rowStarts[DEGREES.length]).map((word) => word % DEGREES.length);
  const weights = Float32Array.from(columns, () => (1 + dice.below(1000)) / 997);
  const x = new Float32Array(4 * DEGREES.length).map(() => (dice.below(2001) - 1000) / 991);
  return { rowStarts, columns, weights, x };
}

function expectedAccelerations(normalised: boolean): Float64Array {
  const { rowStarts, columns, weights, x } = problem();
  return Float64Array.from(x, (own, place) => {
    const [node, lane] = [place >> 2, place & 3];
    let [pull, degree] = [0, 0];
    for (let entry = rowStarts[node]; entry < rowStarts[node + 1]; entry++) {
      pull += weights[entry] * (x[4 * columns[entry] + lane] - own);
      degree += weights[entry];
    }
    return lane === 3 || degree === 0 ? 0 : (STRENGTH * pull) / (normalised ? degree : 1);
  });
}

function attractionCase(name: string, form: 'matrix' | 'rows', normalised: boolean): Case {
  return defineCase({
    name,
    async run(engine) {
      const { x, ...csr } = problem();
      const graph =
        form === 'matrix'
          ? sparseMatrix(engine, csr)
          : {
              rowStarts: engine.buffer(csr.rowStarts),
              columns: engine.buffer(Float32Array.from(csr.columns)),
              weights: engine.buffer(csr.weights),
            };
      const options = { strength: STRENGTH, normalised };
      const pulled = springAccelerations(engine, graph, engine.buffer(x, 'f32x4'), options);
      return { accelerations: await pulled.read() };
    },
    check: ({ accelerations }) =>
      checkClose('accelerations', accelerations, expectedAccelerations(normalised), 1e-5),
  });
}

export const attraction: Area = {
  name: 'attraction',
  golden,
  cases: () => [
    attractionCase('the pull of a matrix', 'matrix', false),
    attractionCase('the pull of rows with float indices, by degree', 'rows', true),
  ],
};
