/** Shaders as WebGPU programs write them, each beside the best portable kernels for the same job. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import { f32, input, kernel, output, select, u32, u32x4, variants } from '@isobit/ir';
import { compact, matmul } from '@isobit/primitives';
import { fromWgsl } from '@isobit/wgsl';

/** Each queues its work, and gives the buffer with the result. */
export type Ways = Record<'shader' | 'portable', () => DeviceBuffer>;

export const TILED_MATMUL = `
  @group(0) @binding(0) var<storage, read> a: array<f32>;
  @group(0) @binding(1) var<storage, read> b: array<f32>;
  @group(0) @binding(2) var<storage, read_write> c: array<f32>;
  @group(0) @binding(3) var<uniform> size: vec3u;
  var<workgroup> tileA: array<array<f32, 16>, 16>;
  var<workgroup> tileB: array<array<f32, 16>, 16>;

  @compute @workgroup_size(16, 16)
  fn matmul(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) l: vec3u) {
    var sum = 0.0;
    for (var t = 0u; t < size.y; t += 16u) {
      tileA[l.y][l.x] = a[id.y * size.y + t + l.x];
      tileB[l.y][l.x] = b[(t + l.y) * size.z + id.x];
      workgroupBarrier();
      for (var k = 0u; k < 16u; k++) { sum += tileA[l.y][k] * tileB[k][l.x]; }
      workgroupBarrier();
    }
    if (id.y < size.x && id.x < size.z) { c[id.y * size.z + id.x] = sum; }
  }`;

const WORKGROUP_SCAN = `
  @group(0) @binding(0) var<storage, read> values: array<u32>;
  @group(0) @binding(1) var<storage, read_write> sums: array<u32>;
  var<workgroup> partial: array<u32, 256>;

  @compute @workgroup_size(256)
  fn scan(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) l: u32) {
    partial[l] = values[id.x];
    for (var reach = 1u; reach < 256u; reach *= 2u) {
      workgroupBarrier();
      var earlier = 0u;
      if (l >= reach) { earlier = partial[l - reach]; }
      workgroupBarrier();
      partial[l] += earlier;
    }
    sums[id.x] = partial[l];
  }`;

const APPEND = `
  @group(0) @binding(0) var<storage, read> values: array<u32>;
  @group(0) @binding(1) var<storage, read_write> kept: array<u32>;
  @group(0) @binding(2) var<storage, read_write> count: atomic<u32>;

  @compute @workgroup_size(64)
  fn append(@builtin(global_invocation_id) id: vec3u) {
    let value = values[id.x];
    if ((value & 1u) == 1u) { kept[atomicAdd(&count, 1u)] = value; }
  }`;

const shaderOf = variants((source: string, anyOrder: boolean) =>
  fromWgsl(source, anyOrder ? { anyOrder } : {}),
);

const wordsFor = (engine: Engine, length: number): DeviceBuffer<'u32'> =>
  engine.buffer(Uint32Array.from({ length }, (_, k) => Math.imul(k, 0x9e3779b1) >>> 12));

/** Ten times the rows is ten times the work. Its entries are small, so every order of sums agrees. */
export function tiledMatmul(engine: Engine, rows: number): Ways {
  const [inner, columns] = [256, 256];
  const [a, b] = [rows * inner, inner * columns].map((length) =>
    engine.buffer(Float32Array.from({ length }, (_, k) => 1 + (k % 7))),
  );
  const args = (): Record<string, unknown> => ({
    a,
    b,
    size: [rows, inner, columns],
    c: engine.scratch(f32, rows * columns),
  });
  return {
    shader: () => engine.run(shaderOf(TILED_MATMUL, false), [columns, rows], args()).c,
    portable: () => matmul(engine, a, b, { rows, inner, columns }),
  };
}

const sumOf = (quad: ReturnType<typeof u32x4>): ReturnType<typeof u32> =>
  quad.lanes().reduce((x, y) => x.add(y));

const totalSixteens = kernel(
  'totalSixteens',
  { values: input(u32x4), totals: output(u32) },
  ({ values }, i) => ({
    totals: sumOf([0, 1, 2, 3].map((k) => values.at(i.mul(4).add(k))).reduce((x, y) => x.add(y))),
  }),
);

/** A texel at a time, from the totals of whole sixteens and then of whole texels before it. */
const scanTexels = kernel(
  'scanTexels',
  { values: input(u32x4), totals: input(u32x4), sums: output(u32x4) },
  ({ values, totals }, i) => {
    const sixteen = i.shr(2).and(15);
    const far = [0, 1, 2, 3].map((k) =>
      select(
        u32x4(0, 1, 2, 3)
          .add(4 * k)
          .lt(sixteen),
        totals.at(i.shr(6).mul(4).add(k)),
        0,
      ),
    );
    const near = [1, 2, 3].map((back) => select(i.and(3).ge(back), values.at(i.sub(back)), 0));
    const { x, y, z, w } = values.at(i);
    const own = u32x4(x, x.add(y), x.add(y).add(z), x.add(y).add(z).add(w));
    return { sums: own.add(sumOf([...far, ...near].reduce((p, q) => p.add(q)))) };
  },
);

export function workgroupScan(engine: Engine, length: number): Ways {
  const values = wordsFor(engine, length);
  return {
    shader: () =>
      engine.run(shaderOf(WORKGROUP_SCAN, false), length, {
        values,
        sums: engine.scratch(u32, length),
      }).sums,
    portable() {
      const { totals } = engine.run(totalSixteens, length / 16, { values: values.as(u32x4) });
      return engine.run(scanTexels, length / 4, {
        values: values.as(u32x4),
        totals: totals.as(u32x4),
      }).sums;
    },
  };
}

const isOdd = kernel('isOdd', { values: input(u32), keep: output(u32) }, ({ values }, i) => ({
  keep: values.at(i).and(1),
}));

export function append(engine: Engine, length: number): Ways & { unordered(): DeviceBuffer } {
  const values = wordsFor(engine, length);
  const run = (anyOrder: boolean) => (): DeviceBuffer =>
    engine.run(shaderOf(APPEND, anyOrder), length, {
      values,
      kept: engine.scratch(u32, length),
      count: engine.allocate(u32, 1),
    }).kept;
  return {
    shader: run(false),
    unordered: run(true),
    portable: () => compact(engine, values, engine.run(isOdd, length, { values }).keep).values,
  };
}
