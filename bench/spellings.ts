/** Kernels written twice: with operators, and with the builder. */
import * as builder from 'isobit';
import { dot, f32, f32x2, input, invocationId, kernel, output, u32, uniform } from 'isobit/lang';

const { breakLoop, loopWhile, range, select, variable, when } = builder;

const FLOATS = { side: uniform(u32), x: input(f32), out: output(f32) };

export type Spelt = builder.Kernel<typeof FLOATS>;

export const SPELLINGS: Record<string, [marked: Spelt, built: Spelt]> = {
  'a map with a branch': [
    kernel('leaky', FLOATS, ({ x }, i) => {
      'use kernel';
      let v = 3 * x[i] - 1;
      if (v < 0) v *= 0.125;
      return { out: v };
    }),
    builder.kernel('leaky', FLOATS, ({ x }, i) => {
      const v = variable(x.at(i).mul(3).sub(1));
      when(v.lt(0), () => v.set(v.mul(0.125)));
      return { out: v };
    }),
  ],
  'a 5 × 5 blur with clamped edges': [
    kernel('blur', FLOATS, ({ side, x }) => {
      'use kernel';
      const { x: column, y: row } = invocationId();
      const inside = (at: number): number => Math.min(Math.max(at, 0), side - 1);
      let sum = 0;
      for (let down = -2; down <= 2; down++)
        for (let right = -2; right <= 2; right++)
          sum += x[inside(row + down) * side + inside(column + right)];
      return { out: sum / 25 };
    }),
    builder.kernel('blur', FLOATS, ({ side, x }) => {
      const { x: column, y: row } = builder.invocationId().to('i32');
      const inside = (at: builder.Value<'i32'>): builder.Value<'u32'> =>
        at.max(0).to('u32').min(side.sub(1));
      let sum = builder.f32(0);
      for (let down = -2; down <= 2; down++)
        for (let right = -2; right <= 2; right++)
          sum = sum.add(
            x.at(
              inside(row.add(down))
                .mul(side)
                .add(inside(column.add(right))),
            ),
          );
      return { out: sum.div(25) };
    }),
  ],
  'a matrix product': [
    kernel('product', FLOATS, ({ side, x }, i) => {
      'use kernel';
      const [row, column] = [Math.floor(i / side), i % side];
      let sum = 0;
      for (let k = 0; k < side; k++) sum += x[row * side + k] * x[k * side + column];
      return { out: sum };
    }),
    builder.kernel('product', FLOATS, ({ side, x }, i) => {
      const [row, column] = [i.div(side), i.rem(side)];
      const sum = variable(builder.f32(0));
      range(0, side, (k) =>
        sum.set(sum.add(x.at(row.mul(side).add(k)).mul(x.at(k.mul(side).add(column))))),
      );
      return { out: sum };
    }),
  ],
  'an escape-time loop with a break': [
    kernel('escape', FLOATS, ({ x }, i) => {
      'use kernel';
      let [z, rounds] = [0, 0];
      for (let k = 0; k < 200; k++) {
        if (z > 2) break;
        z = z * z + x[i] * 0.3;
        rounds++;
      }
      return { out: rounds };
    }),
    builder.kernel('escape', FLOATS, ({ x }, i) => {
      const [z, rounds] = [0, 0].map((first) => variable(builder.f32(first)));
      range(0, 200, () => {
        when(z.gt(2), breakLoop);
        z.set(z.mul(z).add(x.at(i).mul(0.3)));
        rounds.set(rounds.add(1));
      });
      return { out: rounds };
    }),
  ],
  'forces between vectors': [
    kernel('forces', FLOATS, ({ x }, i) => {
      'use kernel';
      const here = x.vectorAt(i, 2);
      let force = f32x2(0);
      for (let k = 0; k < 100; k++) {
        const apart = here - x.vectorAt(2 * k, 2);
        const squared = dot(apart, apart);
        if (squared > 0 && squared < 0.25) force += apart / squared;
      }
      return { out: force.x + force.y };
    }),
    builder.kernel('forces', FLOATS, ({ x }, i) => {
      const here = x.vectorAt(i, 2);
      const force = variable(builder.f32x2(0));
      range(0, 100, (k) => {
        const apart = here.sub(x.vectorAt(k.mul(2), 2));
        const squared = builder.dot(apart, apart);
        when(squared.gt(0).and(squared.lt(0.25)), () => force.set(force.add(apart.div(squared))));
      });
      return { out: force.x.add(force.y) };
    }),
  ],
  'Collatz steps': [
    kernel('collatz', FLOATS, (_, i) => {
      'use kernel';
      let steps = 0;
      for (let n = (i % 30_000) + 1; n > 1; n = n % 2 === 0 ? n >>> 1 : 3 * n + 1) steps++;
      return { out: steps };
    }),
    builder.kernel('collatz', FLOATS, (_, i) => {
      const [n, steps] = [variable(i.rem(30_000).add(1)), variable(builder.f32(0))];
      loopWhile(
        () => n.gt(1),
        () => {
          steps.set(steps.add(1));
          n.set(select(n.rem(2).eq(0), n.shr(1), n.mul(3).add(1)));
        },
      );
      return { out: steps };
    }),
  ],
};
