/** Shaders read by the WGSL front end: one for each way in which it treats a buffer. */
import { fromWgsl } from '@isobit/wgsl';
import golden from '../../golden/wgsl.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { defineCase, type Area, type Case } from '../suite/case.ts';

const COUNT = 192;
const { fround } = Math;

const entry = (body: string): string => `
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  let i = id.x;
  ${body}
}`;

function structsInPlace(): Case {
  const source = `
    struct Ball { place: vec3f, bounces: u32 }
    @group(0) @binding(0) var<uniform> turn: mat2x2f;
    @group(0) @binding(1) var<storage, read_write> balls: array<Ball>;
    fn bounce(height: ptr<function, f32>) -> bool {
      if *height >= 0.5 { return false; }
      *height = sqrt(1 - *height) / 3;
      return true;
    }
    ${entry(`
      var height = balls[i].place.z;
      if bounce(&height) { balls[i].bounces++; }
      balls[i].place = vec3(turn * balls[i].place.xy, height);`)}`;
  const turn = Float32Array.of(0.6, 0.8, -0.8, 0.6);
  const start = (): Uint32Array => {
    const dice = new Dice(1);
    const floats = new Float32Array(4 * COUNT).map(() => (1 + dice.below(9999)) / 10000);
    return new Uint32Array(floats.buffer).map((bits, at) => (at % 4 === 3 ? at : bits));
  };
  return defineCase({
    name: 'structs updated in place, with a matrix and a pointer',
    async run(engine) {
      const balls = engine.buffer(start());
      engine.run(fromWgsl(source), COUNT, { turn, balls });
      return { balls: await balls.read() };
    },
    expected() {
      const balls = start();
      const floats = new Float32Array(balls.buffer);
      for (let at = 0; at < balls.length; at += 4) {
        const [x, y, z] = floats.subarray(at);
        for (const row of [0, 1])
          floats[at + row] = fround(turn[row] * x) + fround(turn[2 + row] * y);
        if (z >= 0.5) continue;
        floats[at + 2] = fround(Math.sqrt(fround(1 - z))) / 3;
        balls[at + 3]++;
      }
      return { balls };
    },
  });
}

function scatters(): Case {
  const source = `
    @group(0) @binding(0) var<storage> keys: array<u32>;
    @group(0) @binding(1) var<storage, read_write> totals: array<atomic<u32>>;
    @group(0) @binding(2) var<storage, read_write> last: array<u32>;
    ${entry(`
      atomicAdd(&totals[keys[i] % 16], keys[i]);
      last[keys[i] % 40] = i;`)}`;
  const keys = new Dice(2).words(COUNT);
  return defineCase({
    name: 'atomics whose results go unused, and stores that collide',
    async run(engine) {
      const [totals, last] = [engine.allocate('u32', 16), engine.allocate('u32', 40)];
      engine.run(fromWgsl(source), COUNT, { keys: engine.buffer(keys), totals, last });
      return { totals: await totals.read(), last: await last.read() };
    },
    expected() {
      const [totals, last] = [new Uint32Array(16), new Uint32Array(40)];
      keys.forEach((key, at) => {
        totals[key % 16] += key;
        last[key % 40] = at;
      });
      return { totals, last };
    },
  });
}

function workgroupScan(): Case {
  const source = `
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    var<workgroup> sums: array<u32, 64>;
    ${entry(`
      sums[lane] = data[i];
      for (var step = 1u; step < 64; step *= 2) {
        workgroupBarrier();
        let earlier = select(0, sums[lane - min(step, lane)], lane >= step);
        workgroupBarrier();
        sums[lane] += earlier;
      }
      data[i] = sums[lane];`)}`;
  return defineCase({
    name: 'a scan in workgroup memory',
    async run(engine) {
      const data = engine.buffer(new Dice(3).words(COUNT));
      engine.run(fromWgsl(source), COUNT, { data });
      return { data: await data.read() };
    },
    expected() {
      const data = new Dice(3).words(COUNT);
      for (let at = 1; at < COUNT; at++) if (at % 64 > 0) data[at] += data[at - 1];
      return { data };
    },
  });
}

export const wgsl: Area = {
  name: 'wgsl',
  golden,
  cases: () => [structsInPlace(), scatters(), workgroupScan()],
};
