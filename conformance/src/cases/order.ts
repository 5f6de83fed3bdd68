/** Shaders whose results a driver leaves to chance. Each oracle is a plain loop over the invocations. */
import { fromWgsl } from '@isobit/wgsl';
import golden from '../../golden/order.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { defineCase, type Area, type Case } from '../suite/case.ts';

const [COUNT, KINDS, SUBGROUP] = [320, 11, 32];

interface Memory {
  readonly keys: Uint32Array;
  readonly out: Uint32Array;
  readonly cells: Uint32Array;
}

function ordered(name: string, body: string, invoke: (memory: Memory, i: number) => void): Case {
  const source = `
    enable subgroups;
    @group(0) @binding(0) var<storage, read> keys: array<u32>;
    @group(0) @binding(1) var<storage, read_write> out: array<u32>;
    @group(0) @binding(2) var<storage, read_write> cells: array<atomic<u32>>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.x;
      let key = keys[i];
      ${body}
    }`;
  const start = (): Memory => ({
    keys: new Dice(6).words(COUNT).map((word) => word % KINDS),
    out: new Uint32Array(COUNT),
    cells: new Uint32Array(KINDS),
  });
  return defineCase({
    name,
    async run(engine) {
      const [keys, out, cells] = Object.values(start()).map((words) => engine.buffer(words));
      engine.run(fromWgsl(source), COUNT, { keys, out, cells });
      return { out: await out.as('u32').read(), cells: await cells.as('u32').read() };
    },
    expected() {
      const memory = start();
      for (let i = 0; i < COUNT; i++) invoke(memory, i);
      return { out: memory.out, cells: memory.cells };
    },
  });
}

const cases = (): Case[] => [
  ordered(
    'an append',
    'if key > 5 { out[atomicAdd(&cells[0], 1)] = i; }',
    ({ keys, out, cells }, i) => {
      if (keys[i] > 5) out[cells[0]++] = i;
    },
  ),
  ordered(
    'ranks among equal keys',
    'out[i] = atomicAdd(&cells[key], 1);',
    ({ keys, out, cells }, i) => {
      out[i] = cells[keys[i]]++;
    },
  ),
  ordered(
    'float sums by compare-exchange',
    `var seen = atomicLoad(&cells[key]);
    loop {
      let sum = bitcast<u32>(bitcast<f32>(seen) + f32(i) * 0.1);
      let result = atomicCompareExchangeWeak(&cells[key], seen, sum);
      if result.exchanged { break; }
      seen = result.old_value;
    }`,
    ({ keys, cells }, i) => {
      new Float32Array(cells.buffer)[keys[i]] += Math.fround(i * Math.fround(0.1));
    },
  ),
  ordered(
    'colliding stores in a loop of unknown length',
    'for (var k = 0u; k < key; k++) { out[k * key] = i; }',
    ({ keys, out }, i) => {
      for (let k = 0; k < keys[i]; k++) out[k * keys[i]] = i;
    },
  ),
  ordered(
    'a subgroup scan that only some lanes join',
    'if key > 3 { out[i] = subgroupInclusiveAdd(key); }',
    ({ keys, out }, i) => {
      const lanes = keys.slice(i - (i % SUBGROUP), i + 1).filter((key) => key > 3);
      if (keys[i] > 3) out[i] = lanes.reduce((a, b) => a + b);
    },
  ),
];

export const order: Area = { name: 'order', golden, cases };
