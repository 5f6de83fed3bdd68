/** What a device lacks is lowered. Each expectation is a plain loop over the invocations, in order. */
import {
  atomic,
  barrier,
  collective,
  deserialiseKernel,
  f32,
  inout,
  serialiseKernel,
  input,
  kernel,
  localIndex,
  output,
  range,
  storage,
  u32,
  uniform,
  variable,
  when,
  workgroupArray,
} from '@isobit/ir';
import { fromWgsl } from '@isobit/wgsl';
import { describe, expect, test } from 'vitest';
import { onEachBackend, openEngine, randomWords } from '../../../test/engines.ts';

const listOf = async (buffer) => [...(await buffer.read())];
const upTo = (length, value = (k) => k) => Array.from({ length }, (_, k) => value(k));
const next = randomWords(5);
const KEYS = Uint32Array.from(upTo(300, () => next() % 11));

/** A shader over `keys`, with an array `out` and atomics `cells`. */
const shader = (body, declarations = '') =>
  fromWgsl(
    `@group(0) @binding(0) var<storage, read> keys: array<u32>;
    @group(0) @binding(1) var<storage, read_write> out: array<u32>;
    @group(0) @binding(2) var<storage, read_write> cells: array<atomic<u32>>;
    ${declarations}
    @compute @workgroup_size(20)
    fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) l: u32,
            @builtin(workgroup_id) group: vec3u) {
      let i = id.x; let key = keys[i];
      ${body}
    }`,
    { file: 'model.wgsl' },
  );

async function ran(
  engine,
  built,
  { length = KEYS.length, cells = upTo(12, () => 0), count = KEYS.length } = {},
) {
  const args = {
    keys: engine.buffer(KEYS),
    out: engine.allocate(u32, length),
    cells: engine.buffer(Uint32Array.from(cells)),
  };
  engine.run(built, count, args);
  return { out: await listOf(args.out), cells: await listOf(args.cells) };
}

const append = shader('if key > 6u { out[atomicAdd(&cells[0], 1u)] = i; }');
const kept = upTo(KEYS.length).filter((i) => KEYS[i] > 6);
const locked = shader(`
  while !atomicCompareExchangeWeak(&cells[0], 0u, 1u).exchanged {}
  out[0] = out[0] * 31u + key;
  atomicStore(&cells[0], 0u);`);
const hashOf = (words) => words.reduce((hash, word) => (Math.imul(hash, 31) + word) >>> 0, 0);

function checkTheModel(setup) {
  const staysOnDevice = async (built) =>
    expect((await setup.engine.report(built)).onCpu).toBeUndefined();

  test('an append keeps the order of invocations, also with a count on the device', async () => {
    const { engine } = setup;
    const { out, cells } = await ran(engine, append, { length: kept.length });
    expect([out, cells[0]]).toEqual([kept, kept.length]);
    const count = { buffer: engine.buffer(Uint32Array.of(50)), max: 300 };
    const some = kept.filter((i) => i < 50);
    expect((await ran(engine, append, { length: some.length + 1, count })).out).toEqual([
      ...some,
      0,
    ]);
    await staysOnDevice(append);
  });

  test('a counting sort is stable', async () => {
    const built = shader('out[atomicAdd(&cells[key], 1u)] = i;');
    const cells = upTo(11, (key) => KEYS.filter((other) => other < key).length);
    const { out } = await ran(setup.engine, built, { cells });
    expect(out).toEqual(upTo(KEYS.length).toSorted((a, b) => KEYS[a] - KEYS[b]));
    await staysOnDevice(built);
  });

  test('floats that are added by compare-exchange are added in order', async () => {
    const built = shader(
      'for (var k = 0u; k < key * 4u; k++) { add(k / 36u, f32(i + k) * 0.1); }',
      `fn add(at: u32, value: f32) {
        var old = 0u;
        loop {
          let result = atomicCompareExchangeWeak(&cells[at], old, bitcast<u32>(bitcast<f32>(old) + value));
          if result.exchanged { return; }
          old = result.old_value;
        }
      }`,
    );
    const sums = new Float32Array(2);
    KEYS.forEach((key, i) => {
      for (let k = 0; k < 4 * key; k++)
        sums[Math.floor(k / 36)] += Math.fround((i + k) * Math.fround(0.1));
    });
    expect((await ran(setup.engine, built, { cells: [0, 0] })).cells).toEqual([
      ...new Uint32Array(sums.buffer),
    ]);
    await staysOnDevice(built);
  });

  test('atomics in two phases go workgroup by workgroup', async () => {
    const built = shader(`
      let first = atomicAdd(&cells[0], 1u);
      workgroupBarrier();
      out[i] = first * 1000u + atomicAdd(&cells[0], 1u);`);
    const first = (i) => 40 * Math.floor(i / 20) + (i % 20);
    expect((await ran(setup.engine, built)).out).toEqual(upTo(300, (i) => first(i) * 1001 + 20));
    await staysOnDevice(built);
  });

  test('an append through a counter in workgroup memory', async () => {
    const built = shader(
      `var place = 0u;
      if key > 6u { place = atomicAdd(&taken, 1u); }
      workgroupBarrier();
      if l == 0u { base = atomicAdd(&cells[0], atomicLoad(&taken)); }
      workgroupBarrier();
      if key > 6u { out[base + place] = i; }`,
      'var<workgroup> taken: atomic<u32>; var<workgroup> base: u32;',
    );
    expect((await ran(setup.engine, built, { length: kept.length })).out).toEqual(kept);
    await staysOnDevice(built);
  });

  test('the last invocation wins a scatter, in a loop of unknown length too', async () => {
    const built = shader('for (var k = 0u; k < key; k++) { out[k * key] = i; }');
    const expected = upTo(100, () => 0);
    KEYS.forEach((key, i) => upTo(key, (k) => (expected[k * key] = i)));
    expect((await ran(setup.engine, built, { length: 100 })).out).toEqual(expected);
    expect((await setup.engine.profile({ reset: true })).onCpu).toEqual([]);
  });

  test('emits in a loop of unknown length need no bound, and survive storing', async () => {
    const spread = kernel(
      'spread',
      {
        keys: input(u32),
        hits: collective(u32, 'add'),
        last: collective(u32, 'store'),
        mass: collective(f32, 'add'),
        rounds: inout(u32),
      },
      ({ keys, hits, last, mass, rounds }, i) => {
        range(0, keys.at(i).add(rounds.get()), (k) => {
          hits.emit(k, 1);
          last.emit(k.mul(3).rem(7), i.mul(100).add(k));
          mass.emit(k, i.to(f32).div(4));
        });
        rounds.set(rounds.get().add(1));
      },
    );
    const { engine } = setup;
    const args = {
      keys: engine.buffer(KEYS),
      hits: engine.allocate(u32, 9),
      last: engine.allocate(u32, 7),
      mass: engine.allocate(f32, 12),
      rounds: engine.allocate(u32, 300),
    };
    const [hits, last, mass] = [9, 7, 12].map((length) => new Float64Array(length));
    for (const [round, built] of [spread, deserialiseKernel(serialiseKernel(spread))].entries()) {
      engine.run(built, 300, args);
      KEYS.forEach((key, i) =>
        upTo(key + round, (k) => {
          hits[k]++;
          last[(3 * k) % 7] = 100 * i + k;
          mass[k] += i / 4;
        }),
      );
    }
    expect(await Promise.all([args.hits, args.last, args.mass].map(listOf))).toEqual(
      [hits, last, mass].map((each) => [...each]),
    );
    expect(await listOf(args.rounds)).toEqual(upTo(300, () => 2));
    expect((await engine.profile({ reset: true })).onCpu).toEqual([]);
  });

  test('a barrier in a branch that is never taken still parts the rounds', async () => {
    const take = kernel(
      'take',
      { next: atomic(u32), out: output(u32) },
      ({ next, out }) => {
        range(0, 2, () => {
          out.set(next.update('add', 0, 1));
          when(u32(2).lt(1), () => barrier());
        });
      },
      { workgroupSize: 4 },
    );
    const { out } = setup.engine.run(take, 4, { next: setup.engine.allocate(u32, 1) });
    expect(await listOf(out)).toEqual([4, 5, 6, 7]);
    await setup.engine.profile({ reset: true });
  });

  test('a shader with no barriers goes a workgroup at a time, in a box that cuts them short', async () => {
    const built = fromWgsl(`
      @group(0) @binding(0) var<storage, read_write> out: array<u32>;
      @group(0) @binding(1) var<storage, read_write> next: atomic<u32>;
      @compute @workgroup_size(4, 2, 2)
      fn main(@builtin(global_invocation_id) id: vec3u) {
        out[atomicAdd(&next, 1)] = 100 * id.z + 10 * id.y + id.x;
      }`);
    const ids = upTo(6 * 5 * 3, (k) => [k % 6, Math.floor(k / 6) % 5, Math.floor(k / 30)]);
    const groupOf = ([x, y, z]) => 100 * (z >> 1) + 10 * (y >> 1) + (x >> 2);
    const { engine } = setup;
    const args = { out: engine.allocate(u32, ids.length), next: engine.allocate(u32, 1) };
    expect(await listOf(engine.run(built, [6, 5, 3], args).out)).toEqual(
      ids.toSorted((a, b) => groupOf(a) - groupOf(b)).map(([x, y, z]) => 100 * z + 10 * y + x),
    );
  });

  test('a loop that strides by the number of workgroups misses nothing', async () => {
    const built = fromWgsl(`
      @group(0) @binding(0) var<storage, read_write> out: array<u32>;
      @compute @workgroup_size(8)
      fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
        for (var k = id.x; k < 40; k += 8 * groups.x) { out[k] = k; }
      }`);
    const { out } = setup.engine.run(built, 10, { out: setup.engine.allocate(u32, 40) });
    expect(await listOf(out)).toEqual(upTo(40));
  });

  test("what an invocation stores past a buffer's end does not steer its counted stores", async () => {
    const steer = kernel(
      'steer',
      { keys: input(u32), own: storage(u32), hits: atomic(u32) },
      ({ keys, own, hits }, i) =>
        range(0, keys.at(i), () => {
          hits.update('add', own.at(i), 1);
          own.put(i, own.at(i).add(1));
        }),
    );
    const [own, hits] = [new Uint32Array(5), new Uint32Array(11)];
    KEYS.forEach((key, i) => upTo(key, () => [hits[own[i] ?? 0]++, own[i]++]));
    const { engine } = setup;
    const args = { own: engine.allocate(u32, 5), hits: engine.allocate(u32, 11) };
    engine.run(steer, 300, { keys: engine.buffer(KEYS), ...args });
    expect(await listOf(args.hits)).toEqual([...hits]);
  });

  test('workgroups go round a loop with barriers as often as their data say', async () => {
    const built = shader(
      `tile[l] = key;
      for (var round = 0u; round < keys[group.x * 20u]; round++) {
        workgroupBarrier();
        let neighbour = tile[(l + 1u) % 20u];
        workgroupBarrier();
        tile[l] = neighbour + round;
      }
      out[i] = tile[l];`,
      'var<workgroup> tile: array<u32, 20>;',
    );
    const expected = upTo(300, (i) => {
      const [first, rounds] = [i - (i % 20), KEYS[i - (i % 20)]];
      return KEYS[first + ((i + rounds) % 20)] + (rounds * (rounds - 1)) / 2;
    });
    expect((await ran(setup.engine, built)).out).toEqual(expected);
  });

  test('a program follows a uniform that bounds its barriers, among work that waits for it', async () => {
    const { engine } = setup;
    const rotate = kernel(
      'rotate',
      { rounds: uniform(u32), x: input(u32), out: output(u32) },
      ({ rounds, x }, i) => {
        const [tile, own] = [workgroupArray(u32, 4), variable(x.at(i))];
        range(0, rounds, () => {
          tile.put(localIndex(), own);
          barrier();
          own.set(tile.at(localIndex().add(1).rem(4)));
          barrier();
        });
        return { out: own };
      },
      { workgroupSize: 4 },
    );
    const [x, out] = [engine.buffer(Uint32Array.of(0, 1, 2, 3)), engine.allocate(u32, 4)];
    let rounds = -1;
    const program = engine.record(() => {
      engine.run(rotate, 4, { rounds: () => ++rounds, x, out });
      engine.swap(x, out);
    });
    program.run();
    const once = x.read();
    program.run();
    x.write(Uint32Array.of(9), 0);
    program.run();
    expect([[...(await once)], await listOf(x)]).toEqual([
      [1, 2, 3, 0],
      [2, 9, 0, 1],
    ]);
  });

  test('a lock is taken in order, on the CPU, and the engine says so', async () => {
    const { engine } = setup;
    expect((await ran(engine, locked, { length: 1 })).out).toEqual([hashOf([...KEYS])]);
    const reason = engine.info.features.includes('tasks')
      ? undefined
      : expect.stringMatching(/"cells".*model.wgsl:\d+/);
    expect((await engine.report(locked)).onCpu).toEqual(reason);
    const detours = reason ? [{ kernel: 'main', reason, calls: 1 }] : [];
    expect((await engine.profile({ reset: true })).onCpu).toEqual(detours);
  });

  test('the last workgroup to finish sees what the others wrote', async () => {
    const built = shader(`
      out[i + 1u] = key;
      if atomicAdd(&cells[0], 1u) == 299u { for (var k = 1u; k <= 300u; k++) { out[0] += out[k]; } }`);
    expect((await ran(setup.engine, built, { length: 301 })).out[0]).toBe(
      KEYS.reduce((a, b) => a + b),
    );
  });

  test('one invocation may write thousands of elements, and read them back', async () => {
    const fibonacci = kernel('fibonacci', { n: uniform(u32), out: storage(u32) }, ({ n, out }) =>
      range(0, n, (k) =>
        out.put(
          k,
          out
            .at(k.sub(1))
            .add(out.at(k.sub(2)))
            .max(1),
        ),
      ),
    );
    for (const n of [40, 3000]) {
      const expected = [1, 1];
      while (expected.length < n)
        expected.push(Math.max((expected.at(-1) + expected.at(-2)) >>> 0, 1));
      const { out } = setup.engine.run(fibonacci, 1, { n, out: setup.engine.allocate(u32, n) });
      expect(await listOf(out)).toEqual(expected);
    }
  });
}

onEachBackend('the compute model', checkTheModel, { onWarning() {} });

describe.each([
  [['tasks', 'scatter']],
  [['tasks', 'stores', 'atomics', 'workgroups', 'subgroups']],
])('the compute model in reverse order, without %s', async (without) => {
  checkTheModel({
    engine: await openEngine('reference', { without, selfTest: false, onWarning() {} }),
  });
});

describe('warnings', () => {
  async function warningsOf(work, options) {
    const warnings = [];
    const engine = await openEngine('cpu', {
      ...options,
      onWarning: (text) => warnings.push(text),
    });
    for (let twice = 0; twice < 2; twice++) await work(engine);
    await engine.dispose();
    return warnings;
  }

  test('a kernel that goes to the CPU is reported once', async () => {
    expect(await warningsOf((engine) => ran(engine, locked), { without: ['tasks'] })).toEqual([
      expect.stringMatching(/"main" runs on the CPU: .*"cells"/),
    ]);
  });

  test('a race is reported once, with both places, where the uniforms let it happen', async () => {
    const total = kernel('total', { n: uniform(u32), sums: storage(u32) }, ({ n, sums }, i) =>
      when(i.lt(n), () => {
        const earlier = sums.at(0);
        sums.put(0, earlier.add(i));
      }),
    );
    const runWith = (n) => (engine) =>
      engine.run(total, 8, { n, sums: engine.allocate(u32, 1) }).sums.read();
    expect(await warningsOf(runWith(1))).toEqual([]);
    const [warning, ...others] = await warningsOf(runWith(2));
    const lines = [...warning.matchAll(/compute-model.test.ts:(\d+)/g)].map(([, line]) =>
      Number(line),
    );
    expect([others, lines[1] - lines[0]]).toEqual([[], 1]);
  });

  test("a kernel that declares any order keeps the device's atomics", async () => {
    const engine = await openEngine('cpu', { without: ['tasks'] });
    const take = (options) =>
      kernel(
        'take',
        { next: atomic(u32), out: output(u32) },
        ({ next }) => ({ out: next.update('add', 0, 1) }),
        options,
      );
    expect((await engine.report(take())).lowerings).toEqual(['ordered counter']);
    expect((await engine.report(take({ anyOrder: true }))).lowerings).toEqual([]);
    await engine.dispose();
  });
});
