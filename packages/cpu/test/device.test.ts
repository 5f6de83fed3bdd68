import * as ir from '@isobit/ir';
import { expect, test } from 'vitest';
import { createCpuDevice } from '../src/index.ts';
const { kernel, input, output, uniform, u32, f32 } = ir;
test.each([1, 2, 3])('smoke %d', async (threads) => {
  const d = await createCpuDevice({ threads });
  const k = ir.lower(
    kernel(
      'k',
      { a: uniform(u32), x: input(u32), out: output(u32) },
      ({ a, x }, i) => {
        const t = ir.workgroupArray(u32, 64);
        const l = ir.localIndex();
        t.put(l, x.at(i).mul(a));
        const s = ir.variable(u32(1));
        ir.range(0, 6, (r) => {
          ir.barrier();
          const v = t.at(l.xor(u32(1).shl(r)));
          ir.barrier();
          t.put(l, t.at(l).add(v));
          s.set(s.add(v));
        });
        return { out: t.at(l).add(s) };
      },
      { workgroupSize: 64 },
    ),
    d.info.target,
  );
  for (const n of [128, 1 << 21]) {
    const xs = Uint32Array.from({ length: n }, (_, i) => (i % 128) * 7);
    const x = d.allocate(n),
      o = d.allocate(n);
    d.write(x, 0, xs);
    d.submit([
      { kind: 'fill', target: o, offset: 0, words: n, value: 5 },
      {
        kind: 'dispatch',
        kernel: k,
        count: n,
        uniforms: Uint32Array.of(3),
        buffers: [
          { allocation: x, length: n },
          { allocation: o, length: n },
        ],
      },
    ]);
    const want = new Uint32Array(128);
    ir.interpret(k, { count: 128, buffers: [xs.slice(0, 128), want], uniforms: [3] });
    expect(await d.read(o, n - 128, 128)).toEqual(want);
  }
  await d.dispose();
});
