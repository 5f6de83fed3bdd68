import { deviceRunner, runInterpreted, type Program } from '@isobit/conformance/random';
import {
  accessOf,
  atomic,
  barrier,
  breakLoop,
  buffersOf,
  exit,
  f32,
  f32x4,
  fn,
  inout,
  input,
  kernel,
  localArray,
  localIndex,
  loop,
  lower,
  output,
  range,
  select,
  statementsIn,
  storage,
  u32,
  u32x2,
  uniform,
  variable,
  when,
  workgroupArray,
  type Device,
  type Kernel,
  type Value,
} from '@isobit/ir';
import { afterAll, expect, test } from 'vitest';
import { compileToWasm } from '../src/index.ts';
import { optimise, taskOf } from '../src/optimise/optimise.ts';
import { platform } from '../src/platform/node.ts';
import { createDeviceOn } from '../src/runtime/device.ts';

const TARGET = { ieee: true, lacks: [] };
const devices = await Promise.all(
  (['quick', 'full', 'vector'] as const).map((effort) =>
    createDeviceOn(platform, { threads: 1 }, effort),
  ),
);
afterAll(() => Promise.all(devices.map((device) => device.dispose())));

const common = { a: uniform(u32), b: uniform(u32), x: input(u32) };
const TASK = { workgroupSize: 1 };

type Word = Value<'u32'>;
const INDICES: Record<string, (k: Word, a: Word, b: Word) => Word> = {
  shifted: (k, a) => k.add(a),
  'shifted twice': (k, a) => k.add(a).add(2),
  behind: (k) => k.sub(2).add(1),
  mirrored: (k, a) => a.sub(k),
  scaled: (k, a, b) => k.mul(a).add(b),
  doubled: (k, a) => k.add(a).shl(1).add(1),
  divided: (k, a, b) => k.div(a).mul(b).add(k.rem(a)),
  masked: (k, a) => k.mul(0x9e3779b1).and(a),
  clamped: (k, a, b) => k.add(a).min(b).max(3),
  signed: (k, a) => k.bitcast('i32').sub(a.bitcast('i32')).max(0).bitcast('u32'),
};

const edgeKernels = Object.entries(INDICES).flatMap(([name, indexOf]) => [
  kernel(
    `an invocation's index, ${name}`,
    { ...common, out: output(u32x2) },
    ({ a, b, x }, index) => ({ out: x.vectorAt(indexOf(index, a, b), 2) }),
  ),
  kernel(`a loop's counter, ${name}`, { ...common, out: output(u32) }, ({ a, b, x }, index) => {
    const total = variable(u32(0));
    range(
      b.and(3),
      b.and(31),
      (k) => total.set(total.mul(3).add(x.at(indexOf(k.add(index), a, b)))),
      { step: 3 },
    );
    return { out: total };
  }),
]);

const compact = kernel(
  'a compaction into records',
  { ...common, kept: storage(u32) },
  ({ a, b, x, kept }, task) => {
    when(task.gt(0), exit);
    const next = variable(a);
    range(0, b.and(31), (k) => {
      const value = x.at(k);
      [value, k].forEach((word, field) => kept.put(next.mul(2).add(field), word));
      next.set(next.add(u32(value.and(3).ne(0))));
      kept.put(next.mul(2), 99);
    });
  },
  TASK,
);

const tables = kernel(
  'records that the data picks',
  { ...common, table: storage(u32) },
  ({ a, x, table }, task) => {
    when(task.gt(0), exit);
    range(0, x.length, (k) => {
      const entry = x.at(k).and(31).add(a);
      table.put(entry.add(1), table.at(entry).add(table.at(entry.add(2))));
      table.put(select(entry.and(1).eq(0), k, 0xffffffff), k);
    });
  },
  TASK,
);

const shapes = [
  compact,
  tables,
  kernel(
    'local arrays in registers and in memory',
    { ...common, out: output(u32, { slot: 3 }) },
    ({ a, x, out }, index) => {
      const [fixed, indexed] = [localArray(u32, 3), localArray(u32, 5)];
      range(0, 3, (k) => fixed.put(k, x.at(index.add(k))));
      range(0, x.at(index).and(7), (k) => indexed.put(k.add(a), fixed.at(1).add(k)));
      range(0, 3, (k) => out.set(fixed.at(k).add(indexed.at(k.add(index.and(3)))), k));
    },
  ),
  kernel(
    'members that return between barriers',
    { ...common, out: inout(u32) },
    ({ a, b, x, out }, index) => {
      const tile = workgroupArray(u32, 6);
      const [mine, isOdd] = [variable(x.at(index)), x.at(index).and(1).eq(1)];
      const rounds = variable(u32(0));
      loop(() => {
        when(rounds.ge(b.and(3)), breakLoop);
        rounds.set(rounds.add(1));
        tile.put(localIndex(), mine);
        barrier();
        mine.set(mine.add(tile.at(localIndex().add(1))));
        barrier();
      });
      when(a.eq(1), exit);
      when(a.lt(5), () => {
        barrier();
        when(isOdd, exit);
      });
      out.set(mine);
    },
    { workgroupSize: 6 },
  ),
];

const FENCE = [11, 12, 13, 14];
const EDGES = [0, 1, 2, 5, 23, 0x80000000, 0xfffffffd];

test.for([...edgeKernels, ...shapes])(
  '$name agrees with the interpreter at the ends of buffers',
  async (source) => {
    const lowered = lower(source, TARGET);
    for (const [round, uniforms] of EDGES.flatMap((a) =>
      EDGES.map((b) => Uint32Array.of(a, b)),
    ).entries()) {
      const length = [22, 23, 24, 25, 47, 48][round % 6];
      const buffers = buffersOf(source).map(({ stride }) =>
        Uint32Array.from(
          { length: length * stride },
          (_, k) => Math.imul(k + round, 0x9e3779b1) >>> 9,
        ),
      );
      const program = { kernel: source, count: 23 + (round % 2), buffers, uniforms };
      const expected = runInterpreted(program).map((words) => [...words, ...FENCE].join());
      for (const device of devices)
        expect(await run(device, { ...program, kernel: lowered }), `with ${uniforms}`).toEqual(
          expected,
        );
    }
  },
);

/** Takes a lowered kernel, so that it compiles once for many runs. */
async function run(device: Device, { kernel: lowered, count, buffers, uniforms }: Program) {
  const bindings = buffersOf(lowered).map(({ stride }, slot) => {
    const allocation = device.allocate(buffers[slot].length + FENCE.length);
    device.write(allocation, 0, Uint32Array.of(...buffers[slot], ...FENCE));
    return { allocation, length: buffers[slot].length / stride };
  });
  device.submit([{ kind: 'dispatch', kernel: lowered, count, buffers: bindings, uniforms }]);
  const results = await Promise.all(
    bindings.map(({ allocation }) => device.read(allocation, 0, allocation.words)),
  );
  return results.map((words) => words.join());
}

function optimised(source: Kernel) {
  const statements = statementsIn(optimise(lower(source, TARGET), 'full').body);
  const guard = statements.find((each) => each.kind === 'if' && each.isGuard);
  const guarded = guard?.kind === 'if' ? statementsIn(guard.accept) : [];
  return {
    isVectorised: statements.some((each) => each.kind === 'for' && each.schedule === 'vector'),
    checked: guarded.flatMap((each) =>
      accessOf(each) && !accessOf(each)!.inBounds ? accessOf(each)!.memory : [],
    ),
    guards: guard ? 1 : 0,
  };
}

test('a map runs across lanes with no check in its loop', () => {
  const saxpy = kernel(
    'saxpy',
    { a: uniform(f32), x: input(f32), y: inout(f32) },
    ({ a, x, y }, index) => ({ y: a.mul(x.at(index)).add(y.get()) }),
  );
  expect(optimised(saxpy)).toEqual({ isVectorised: true, guards: 1, checked: [] });
});

test('a sparse product of 4-vectors stays scalar, and checks only its gather', () => {
  const product = kernel(
    'product',
    { starts: input(u32), columns: input(u32), x: input(f32x4), y: output(f32x4) },
    ({ starts, columns, x }, row) => {
      const sum = variable(f32x4(0));
      range(starts.at(row), starts.at(row.add(1)), (k) => sum.set(sum.add(x.at(columns.at(k)))));
      return { y: sum };
    },
  );
  expect(optimised(product)).toEqual({ isVectorised: false, guards: 1, checked: ['x'] });
});

test('a compaction needs no check in its loop', () => {
  expect(optimised(compact)).toEqual({ isVectorised: false, guards: 1, checked: [] });
});

test('routines that are too many to inline are called', async () => {
  let mix = fn('mix0', [u32], (value) => {
    when(value.and(7).eq(0), () => exit(value.add(1)));
    return value.mul(3).xor(value.shr(2));
  });
  for (let level = 1; level <= 10; level++) {
    const inner = mix;
    mix = fn(`mix${level}`, [u32], (value) => inner(inner(value).add(level)));
  }
  const deep = kernel(
    'deep',
    { cells: atomic(u32) },
    ({ cells }, index) => void cells.update('xor', index, mix(index)),
  );
  const statements = statementsIn(taskOf(lower(deep, TARGET)).body);
  expect(statements.some((each) => each.kind === 'let' && each.expression.kind === 'call')).toBe(
    true,
  );
  expect(WebAssembly.validate(compileToWasm(lower(deep, TARGET)))).toBe(true);
  const program = {
    kernel: deep,
    count: 3,
    buffers: [Uint32Array.of(1, 2, 3)],
    uniforms: new Uint32Array(),
  };
  expect(await deviceRunner(devices[1])(program)).toEqual(runInterpreted(program));
});
