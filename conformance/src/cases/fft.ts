import { planFft, primitiveOperations } from '@isobit/primitives';
import golden from '../../golden/fft.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { directTransform, relativeError } from '../oracles/dft.ts';
import { defineCase, type Area, type Case } from '../suite/case.ts';

const TOLERANCE = 4e-7;

const sizeOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b);

function noise(elements: number): Float32Array {
  const dice = new Dice(elements);
  return Float32Array.from({ length: 2 * elements }, () => dice.below(20001) / 10000 - 1);
}

function checkError(actual: ArrayLike<number>, expected: ArrayLike<number>): void {
  const error = relativeError(actual, expected);
  if (!(error <= TOLERANCE)) throw new Error(`the relative error is ${error}, over ${TOLERANCE}`);
}

function transformCase(
  name: string,
  shape: number[],
  batch: number,
  direction: 'forward' | 'inverse',
): Case {
  const values = (): Float32Array => noise(sizeOf(shape) * batch);
  return defineCase({
    name,
    async run(engine) {
      const plan = planFft(engine, shape, { batch });
      const [result] = engine.scope(() => [
        plan[direction](engine.buffer(values(), 'f32x2'), { scale: 1 }).read(),
      ]);
      plan.dispose();
      return { result: await result };
    },
    check: ({ result }) =>
      checkError(result, directTransform(values(), shape, direction === 'forward' ? -1 : 1)),
  });
}

export const fft: Area = {
  name: 'fft',
  golden,
  cases: () => [
    transformCase('a batch of 2D transforms', [12, 20], 3, 'forward'),
    transformCase('a 3D inverse with odd sides', [3, 7, 2], 1, 'inverse'),
    transformCase('a large prime', [59], 2, 'forward'),
    transformCase('a length that takes two sweeps', [4608], 1, 'forward'),
    {
      ...transformCase('lines that hardware keeps in workgroup memory', [24, 24], 3, 'inverse'),
      asOnHardware: primitiveOperations.find(({ name }) => name === 'fft'),
    },
  ],
};
