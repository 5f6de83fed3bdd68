import { createEngine, type DeviceBuffer } from '@isobit/engine';
import { f32, f32x4, input, kernel, output, range, rsqrt, variable, variants } from '@isobit/ir';
import { matmul, reduce, scan, sort } from '@isobit/primitives';
import { SOFTENING, THREADS, type Entrant, type Session } from '../entrant.ts';

const squaredDifference = variants(() =>
  kernel('squaredDifference', { x: input(f32), y: input(f32), out: output(f32) }, ({ x, y }, i) => {
    const difference = x.at(i).sub(y.at(i));
    return { out: difference.mul(difference) };
  }),
);

const allPairs = variants(() =>
  kernel('allPairs', { bodies: input(f32x4), pulls: output(f32x4) }, ({ bodies }, i) => {
    const own = bodies.at(i);
    const pull = [0, 1, 2].map(() => variable(f32(0)));
    range(0, bodies.length, (j) => {
      const other = bodies.at(j);
      const apart = pull.map((_, k) => other.lane(k).sub(own.lane(k)));
      const inverse = rsqrt(apart.reduce((sum, each) => sum.add(each.mul(each)), f32(SOFTENING)));
      const weight = other.w.mul(inverse).mul(inverse).mul(inverse);
      pull.forEach((each, k) => each.set(each.add(apart[k].mul(weight))));
    });
    return { pulls: f32x4(pull[0], pull[1], pull[2], 0) };
  }),
);

export const isobit = (kind: 'exact' | 'fast'): Entrant => ({
  name: `isobit ${kind}`,
  kind,
  apis: ['webgpu', 'webgl2', 'cpu'],
  load: async (backend) => async (): Promise<Session<DeviceBuffer<'f32'>>> => {
    const engine = await createEngine({ backend, threads: THREADS, fast: kind === 'fast' });
    const { adapter, software } = engine.info;
    return {
      adapter: software && backend !== 'cpu' ? `software: ${adapter}` : adapter,
      upload: (data) => engine.buffer(data),
      map: (x, y) => engine.run(squaredDifference(), x.length, { x, y }).out,
      reduce: (x) => reduce(engine, x),
      scan: (x) => scan(engine, x),
      sort: (x) => sort(engine, x).keys,
      nBody: (x) => engine.run(allPairs(), x.length / 4, { bodies: x.as(f32x4) }).pulls.as(f32),
      matmul(a, b) {
        const side = Math.sqrt(a.length);
        return matmul(engine, a, b, { rows: side, inner: side, columns: side });
      },
      settle: (array) => array.read(0, 1),
      read: (array) => array.read(),
      release: (array) => array.dispose(),
    };
  },
});
