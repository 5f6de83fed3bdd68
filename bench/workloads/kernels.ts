/** Kernels as a user would write them, on ordinary data of which an eighth is zeros. */
import { randomValues } from '../nufft-problems.ts';
import type { Workload } from './workload.ts';

const withZeros = (length: number): Float32Array =>
  randomValues(length / 2).map((x) => (Math.abs(x) < 1 / 16 ? 0 : x));
/** Enough of a result to check it by, and too little to cost anything. */
const SAMPLE = 256;

export const KERNELS: Record<string, Workload> = {
  async map({ f32, input, kernel, output, uniform }, engine, scale) {
    const saxpy = kernel(
      'saxpy',
      { a: uniform(f32), x: input(f32), y: input(f32), out: output(f32) },
      ({ a, x, y }, i) => ({ out: a.mul(x.at(i)).add(y.at(i)) }),
    );
    const [x, y, out] = [0, 1, 2].map(() => engine.buffer(withZeros(Math.max(scale, 4) << 19)));
    return () => engine.run(saxpy, x.length, { a: 2, x, y, out }).out.read(0, SAMPLE);
  },
  async 'n-body'({ dot, f32x4, input, kernel, output, range, rsqrt, variable }, engine, scale) {
    const allPairs = kernel(
      'allPairs',
      { bodies: input(f32x4), out: output(f32x4) },
      ({ bodies }, i) => {
        const [own, pull] = [bodies.at(i), variable(f32x4(0))];
        range(0, bodies.length, (j) => {
          const offset = bodies.at(j).sub(own);
          const inverse = rsqrt(dot(offset, offset).add(0.01));
          pull.set(pull.add(offset.mul(inverse.mul(inverse).mul(inverse))));
        });
        return { out: pull };
      },
    );
    const [bodies, out] = [0, 1].map(() =>
      engine.buffer(withZeros(4096 * Math.sqrt(scale)), f32x4),
    );
    return () => engine.run(allPairs, bodies.length, { bodies, out }).out.read(0, SAMPLE);
  },
  async matmul({ f32, input, kernel, output, range, u32, uniform, variable }, engine, scale) {
    const matmul = kernel(
      'matmul',
      { side: uniform(u32), a: input(f32), b: input(f32), out: output(f32) },
      ({ side, a, b }, i) => {
        const [rowStart, column] = [i.div(side).mul(side), i.rem(side)];
        const total = variable(f32(0));
        range(0, side, (k) =>
          total.set(total.add(a.at(rowStart.add(k)).mul(b.at(k.mul(side).add(column))))),
        );
        return { out: total };
      },
    );
    const side = 96 * Math.sqrt(scale);
    const [a, b, out] = [0, 1, 2].map(() => engine.buffer(withZeros(side * side)));
    return () => engine.run(matmul, out.length, { side, a, b, out }).out.read(0, SAMPLE);
  },
};
