import { describe, expect, test } from 'vitest';
import { onEachBackend, openEngine } from '../../../test/engines.ts';
import { fromWgsl } from '../src/index.ts';
import { dawn, differences, runOn } from './harness.ts';
import { floats, words } from './wild.ts';

const { fround, imul } = Math;
const TYPES = {
  u32: { Array: Uint32Array, add: (a, b) => (a + b) >>> 0, mul: (a, b) => imul(a, b) >>> 0 },
  i32: { Array: Int32Array, add: (a, b) => (a + b) | 0, mul: imul },
  f32: { Array: Float32Array, add: (a, b) => fround(a + b), mul: (a, b) => fround(a * b) },
};

// The oracles see a subgroup as 32 values, which are undefined in the lanes that are inactive.
const present = (lanes) => lanes.filter((value) => value !== undefined);

function tree(lanes, combine) {
  if (lanes.length === 1) return lanes[0];
  const halves = [lanes.slice(0, lanes.length / 2), lanes.slice(lanes.length / 2)];
  const totals = present(halves.map((half) => tree(half, combine)));
  return totals.length === 2 ? combine(...totals) : totals[0];
}

function prefix(lanes, end, combine, total) {
  if (end === 0) return total;
  const start = end & (end - 1);
  const nearest = tree(lanes.slice(start, end), combine);
  return prefix(lanes, start, combine, nearest === undefined ? total : combine(nearest, total));
}

function extreme(lanes, pick) {
  const numbers = present(lanes).filter((value) => !Number.isNaN(value));
  return numbers.length > 0 ? pick(...numbers) : NaN;
}

const COMBINING = {
  'subgroupAdd(v)': (lanes, _, { add }) => tree(lanes, add),
  'subgroupMul(v)': (lanes, _, { mul }) => tree(lanes, mul),
  'subgroupMin(v)': (lanes) => extreme(lanes, Math.min),
  'subgroupMax(v)': (lanes) => extreme(lanes, Math.max),
  'subgroupExclusiveAdd(v)': (lanes, k, { add }) => prefix(lanes, k, add, 0),
  'subgroupExclusiveMul(v)': (lanes, k, { mul }) => prefix(lanes, k, mul, 1),
  'subgroupInclusiveAdd(v)': (lanes, k, { add }) => add(prefix(lanes, k, add, 0), lanes[k]),
  'subgroupInclusiveMul(v)': (lanes, k, { mul }) => mul(prefix(lanes, k, mul, 1), lanes[k]),
  'subgroupBroadcastFirst(v)': (lanes) => present(lanes)[0],
};
const BITWISE = {
  'subgroupAnd(v)': (lanes) => present(lanes).reduce((a, b) => a & b),
  'subgroupOr(v)': (lanes) => present(lanes).reduce((a, b) => a | b),
  'subgroupXor(v)': (lanes) => present(lanes).reduce((a, b) => a ^ b),
};
const WITHIN_QUADS = {
  'subgroupBroadcast(v, 2i)': (lanes) => lanes[2],
  'subgroupShuffle(v, (lane * 3) % 4)': (lanes, k) => lanes[(k * 3) % 4],
  'subgroupShuffleXor(v, 3)': (lanes, k) => lanes[k ^ 3],
  'quadBroadcast(v, 1)': (lanes, k) => lanes[k - (k % 4) + 1],
  'quadSwapX(v)': (lanes, k) => lanes[k + [1, -1, 1, -1][k % 4]],
  'quadSwapY(v)': (lanes, k) => lanes[k + [2, 2, -2, -2][k % 4]],
  'quadSwapDiagonal(v)': (lanes, k) => lanes[k + [3, 1, -1, -3][k % 4]],
};
const PAST_THE_ENDS = {
  'subgroupShuffle(v, i32(lane) * 2 - 9)': (lanes, k) => lanes[(k * 2 - 9) & 31],
  'subgroupShuffleUp(v, 5)': (lanes, k) => lanes[(k - 5) & 31],
  'subgroupShuffleDown(v, 7u)': (lanes, k) => lanes[(k + 7) & 31],
};
const isOdd = (value) => value % 2 === 1;
const VOTING = {
  'subgroupBallot(v % 2 == 1).x': (lanes) =>
    lanes.reduce((mask, value, k) => mask + (isOdd(value) ? 2 ** k : 0), 0),
  'dot(subgroupBallot(true).yzw, vec3(1))': () => 0,
  'u32(subgroupAny(v % 16 == 1))': (lanes) => Number(lanes.some((value) => value % 16 === 1)),
  'u32(subgroupAll(v % 16 != 1))': (lanes) => Number(lanes.every((value) => value % 16 !== 1)),
  'u32(subgroupElect())': (lanes, k) => Number(present(lanes.slice(0, k)).length === 0),
  'subgroupAdd(1u)': (lanes) => present(lanes).length,
};

const shader = (size, body, type = 'u32') => `
  enable subgroups;
  diagnostic(off, subgroup_uniformity);
  @group(0) @binding(0) var<storage> values: array<${type}>;
  @group(0) @binding(1) var<storage> paths: array<u32>;
  @group(0) @binding(2) var<storage, read_write> out: array<${type}>;
  @compute @workgroup_size(${size})
  fn main(@builtin(global_invocation_id) id: vec3u, @builtin(subgroup_invocation_id) lane: u32) {
    let v = values[id.x];
    let path = paths[id.x];
    ${body}
  }`;

/** Makes the calls in a loop, with the invocations of one path in each round. */
function branching(size, calls, type) {
  const stores = calls.map((call, k) => `out[id.x * ${calls.length} + ${k}] = ${call};`).join('\n');
  return shader(
    size,
    `for (var side = 0u; side < 2; side++) { if path == side { ${stores} } }`,
    type,
  );
}

/** Two workgroups of a subgroup and a part of one. */
const [SIZE, COUNT] = [44, 88];

/** The values of the invocations that `isActive` picks from the subgroup of invocation `i`. */
function subgroupOf(i, valueAt, isActive) {
  const lane = (i % SIZE) % 32;
  const width = Math.min(32, SIZE - ((i % SIZE) - lane));
  const lanes = Array.from({ length: 32 }, (_, k) =>
    k < width && isActive(i - lane + k) ? valueAt(i - lane + k) : undefined,
  );
  return [lanes, lane];
}

function valuesOf(scalar, length) {
  // Mostly odd and mostly ones, so that a product or an `and` is not always zero.
  const dense = (word, k) =>
    k % 9 ? word | (word >>> 3) | (word << 5) | (k % 4 ? 1 : 0) : word | 1;
  if (scalar !== 'f32') return new TYPES[scalar].Array(words(length).map(dense).buffer);
  return floats(length, -2, 2).map((value, k) => value * [1, 1e-3, 1e3][k % 3]);
}

// The first subgroup stays together. The others part, and some lanes take neither side.
const paths = words(COUNT, 3).fill(0, 0, 32);

async function expectOracles(engine, oracles, scalar, width, values) {
  const calls = Object.keys(oracles);
  const source = branching(SIZE, calls, width === 1 ? scalar : `vec${width}<${scalar}>`);
  const out = new TYPES[scalar].Array(COUNT * calls.length * width);
  const results = await runOn(engine, fromWgsl(source), COUNT, { values, paths, out });
  calls.forEach((call, c) => {
    const positions = Array.from({ length: COUNT * width }, (_, k) => [
      Math.floor(k / width),
      k % width,
    ]);
    const expected = positions.map(([i, part]) => {
      const subgroup = subgroupOf(
        i,
        (j) => values[j * width + part],
        (j) => paths[j] === paths[i],
      );
      return paths[i] === 2 ? 0 : (oracles[call](...subgroup, TYPES[scalar]) ?? 0);
    });
    const actual = positions.map(([i, part]) => results.out[(i * calls.length + c) * width + part]);
    expect(actual, call).toEqual([...TYPES[scalar].Array.from(expected)]);
  });
}

onEachBackend('subgroups', (setup) => {
  const MOVING = { ...WITHIN_QUADS, ...PAST_THE_ENDS };
  // Drivers take long over many barriers. They get each primitive, and the CPU gets every function.
  const pick = (oracles, pattern) =>
    Object.fromEntries(Object.entries(oracles).filter(([call]) => pattern.test(call)));
  const CASES = setup.backend.startsWith('web')
    ? [
        ['u32', 1, pick(VOTING, /Ballot|Add/)],
        ['f32', 2, pick(COMBINING, /Max|InclusiveAdd/)],
      ]
    : [
        ['u32', 1, { ...COMBINING, ...BITWISE, ...MOVING, ...VOTING }],
        ['i32', 2, { ...COMBINING, ...BITWISE, ...MOVING }],
        ['f32', 4, { ...COMBINING, ...MOVING }],
      ];
  test.each(CASES)('%s × %i, together and apart', (scalar, width, oracles) =>
    expectOracles(setup.engine, oracles, scalar, width, valuesOf(scalar, COUNT * width)),
  );

  test('zeros, subnormals, infinities and NaN', () => {
    const kinds = [[-0, NaN, 1e-44, -3e-45], [NaN], [-0, 0], [Infinity, 1, -0]];
    const values = Float32Array.from(words(COUNT), (word, i) => {
      const some = kinds[2 * Math.floor(i / SIZE) + Number(i % SIZE >= 32)];
      return some[word % some.length];
    });
    const oracles = pick(COMBINING, /subgroup(Add|Min|Max)/);
    return expectOracles(setup.engine, oracles, 'f32', 1, values);
  });

  test('lanes part and meet again with the structure of the code', async () => {
    const source = `${shader(
      SIZE,
      `let at = id.x * 6;
      out[at] = early(path);
      out[at + 1] = u32(path == 1 && subgroupAdd(1u) % 2 == 0);
      switch path { case 0, 2: { out[at + 2] = subgroupAdd(1u); break; } default: {} }
      var round = 0u;
      loop {
        if round > v { break; }
        if path == 1 { continue; }
        out[at + 3] += subgroupAdd(1u);
        continuing { out[at + 4] += subgroupAdd(1u); round++; }
      }
      if path == 0 { return; }
      out[at + 5] = subgroupAdd(1u);`,
    )}
      fn early(path: u32) -> u32 {
        if path == 1 { return 0; }
        return subgroupAdd(1u);
      }`;
    const values = words(COUNT, 3);
    const expected = [...paths].flatMap((path, i) => {
      const count = (isActive) =>
        isActive(i) ? present(subgroupOf(i, () => 1, isActive)[0]).length : 0;
      const inRounds = (isActive) =>
        [0, 1, 2].reduce((sum, round) => sum + count((j) => round <= values[j] && isActive(j)), 0);
      const notOne = (j) => paths[j] !== 1;
      return [
        count(notOne),
        Number(path === 1 && count((j) => paths[j] === 1) % 2 === 0),
        count(notOne),
        inRounds(notOne),
        inRounds(() => true),
        count((j) => paths[j] !== 0),
      ];
    });
    const data = { values, paths, out: new Uint32Array(6 * COUNT) };
    expect([...(await runOn(setup.engine, fromWgsl(source), COUNT, data)).out]).toEqual(expected);
  });

  test('the built-in values', async () => {
    const kernel = fromWgsl(`
      enable subgroups;
      @group(0) @binding(0) var<storage, read_write> out: array<array<u32, 5>>;
      @compute @workgroup_size(10, 4)
      fn main(
        @builtin(global_invocation_index) i: u32, @builtin(workgroup_index) group: u32,
        @builtin(subgroup_id) subgroup: u32, @builtin(num_subgroups) subgroups: u32,
        @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32,
      ) { out[i] = array(group, subgroup, subgroups, lane, size); }`);
    const expected = Array.from({ length: 20 * 8 }, (_, i) => {
      const [x, y] = [i % 20, Math.floor(i / 20)];
      const local = (x % 10) + 10 * (y % 4);
      return [Math.floor(x / 10) + 2 * (y >> 2), local >> 5, 2, local % 32, 32];
    });
    const { out } = await runOn(setup.engine, kernel, [20, 8], { out: new Uint32Array(800) });
    expect([...out]).toEqual(expected.flat());
  });
});

// A workgroup of four is one subgroup on every device.
describe('beside Dawn', () => {
  const runDirectly = dawn(['subgroups']);
  test.each([
    ['u32', { ...COMBINING, ...BITWISE, ...VOTING }, 3],
    ['i32', { ...COMBINING, ...BITWISE, ...WITHIN_QUADS }, 1],
    ['f32', { ...COMBINING, ...WITHIN_QUADS }, 1],
  ])('%s', async (scalar, oracles, sides) => {
    const calls = Object.keys(oracles);
    const source = branching(4, calls, scalar);
    const values = scalar === 'f32' ? floats(64, -2, 2) : valuesOf(scalar, 64);
    const data = {
      values,
      paths: words(64, sides),
      out: new TYPES[scalar].Array(64 * calls.length),
    };
    const engine = await openEngine('reference');
    const ours = await runOn(engine, fromWgsl(source), 64, data).finally(() => engine.dispose());
    expect(differences(ours.out, (await runDirectly(source, [16], data)).out)).toEqual([]);
  });
});

test.each([
  ['subgroupAnd(1.5)', 'does not take'],
  ['subgroupAdd(true)', 'does not take'],
  ['subgroupAny(vec2(true))', 'does not take'],
  ['subgroupShuffleXor(v, 1i)', 'does not take'],
  ['subgroupBroadcast(v, lane)', 'must be a constant'],
  ['subgroupShuffle(v, 128)', 'takes 0 to 127'],
  ['quadBroadcast(v, 4)', 'takes 0 to 3'],
])('%s is refused', (call, message) => {
  expect(() => fromWgsl(shader(4, `_ = ${call};`))).toThrow(message);
});
