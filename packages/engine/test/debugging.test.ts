import {
  assert,
  atomic,
  barrier,
  deserialiseKernel,
  exit,
  f32,
  f32x2,
  fn,
  i32,
  inout,
  input,
  kernel,
  KernelError,
  localIndex,
  output,
  print,
  range,
  serialiseKernel,
  u32,
  uniform,
  when,
  workgroupArray,
} from '@isobit/ir';
import { readFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { onEachBackend } from '../../../test/engines.ts';
import { translators } from '../src/index.ts';

const lines: string[] = [];
const said = () => lines.splice(0).map((line) => line.replace(/^.*?, invocation /, ''));
const SOURCE = readFileSync(import.meta.filename, 'utf8').split('\n');
const codeAt = (message) => SOURCE[Number(/debugging\.test\.ts:(\d+)/.exec(message)![1]) - 1];
const HOSTILE = '*/ "quoted" ${x} \\ }';

const halve = kernel('halve', { x: inout(f32) }, ({ x }, i) => {
  print(HOSTILE, x.get(), { back: i32(i).neg(), pair: f32x2(x.get(), -0), isFirst: i.eq(0) }, [
    i,
    7,
  ]);
  return { x: x.get().mul(0.5) };
});

const counting = kernel('counting', { from: uniform(u32) }, ({ from }, i) =>
  range(0, i, (k) => print(from.add(k))),
);

const positive = kernel('positive', { x: input(f32), out: output(f32) }, ({ x }, i) => {
  print('checking');
  assert(x.at(i).gt(0), 'x is', x.at(i));
  return { out: x.at(i) };
});

beforeEach(() => void said());

onEachBackend(
  'print and assert',
  (setup) => {
    test('a print shows text and values with its line, and changes no result', async () => {
      const { engine } = setup;
      const x = engine.buffer(Float32Array.of(0.1, NaN));
      engine.run(deserialiseKernel(serialiseKernel(halve)), 2, { x });
      expect(await x.read()).toEqual(Float32Array.of(0.05, NaN));
      expect(lines[0]).toMatch(/^kernel "halve" at /);
      expect(codeAt(lines[0])).toContain('print(');
      expect(said()).toEqual([
        `0: ${HOSTILE} 0.1 { back: 0, pair: (0.1, -0), isFirst: true } [0, 7]`,
        `1: ${HOSTILE} NaN { back: -1, pair: (NaN, -0), isFirst: false } [1, 7]`,
      ]);
      await engine.finish();
      expect(lines).toEqual([]);
    });

    test('loops print in the order of invocations, up to the cap', async () => {
      setup.engine.run(counting, 300, { from: 10 });
      await setup.engine.finish();
      expect(said()).toEqual([
        ...['1: 10', '2: 10', '2: 11', '3: 10', '3: 11', '3: 12', '4: 10', '4: 11'],
        `${(299 * 300) / 2 - 8} more prints were left out; maxPrints raises the cap`,
      ]);
    });

    test('a recorded program prints at each run, in the order of its kernels', async () => {
      const { engine } = setup;
      let from = 0;
      const x = engine.buffer(Float32Array.of(1));
      const program = engine.record(() => {
        engine.run(counting, 2, { from: () => (from += 5) });
        engine.run(positive, 1, { x });
      });
      await engine.finish();
      expect(lines).toEqual([]);
      for (const first of [10, 20]) {
        program.run();
        program.run();
        await engine.finish();
        expect(said()).toEqual([`1: ${first}`, '0: checking', `1: ${first + 5}`, '0: checking']);
      }
    });

    test('functions print, also before an early return', async () => {
      const rootOf = fn('rootOf', [u32], (n) => {
        range(0, 9, (k) =>
          when(k.mul(k).ge(n), () => {
            print('root', k);
            exit(k);
          }),
        );
        print('none');
        return u32(99);
      });
      const twice = fn('twice', [u32], (n) => rootOf(rootOf(n)));
      const roots = kernel('roots', { out: output(u32) }, (_, i) => ({
        out: twice(i.mul(84).add(16)),
      }));
      expect([...(await setup.engine.run(roots, 2, {}).out.read())]).toEqual([2, 99]);
      expect(said()).toEqual(['0: root 4', '0: root 2', '1: none', '1: none']);
    });

    test('with barriers, each phase of a workgroup prints in turn', async () => {
      const trade = kernel(
        'trade',
        { out: output(u32) },
        (_, i) => {
          const tile = workgroupArray(u32, 2);
          tile.put(localIndex(), i);
          print('gives');
          barrier();
          const other = tile.at(localIndex().xor(1));
          print('gets', other);
          return { out: other };
        },
        { workgroupSize: 2 },
      );
      expect([...(await setup.engine.run(trade, 4, {}).out.read())]).toEqual([1, 0, 3, 2]);
      expect(said()).toEqual([
        '0: gives',
        '1: gives',
        '0: gets 1',
        '1: gets 0',
        '2: gives',
        '3: gives',
        '2: gets 3',
        '3: gets 2',
      ]);
    });

    test('the results of atomics can be printed', async () => {
      const tickets = kernel('tickets', { next: atomic(u32) }, ({ next }, i) => {
        const ticket = next.update('add', 0, i);
        when(ticket.gt(0), () => print(ticket));
      });
      const { next } = setup.engine.run(tickets, 4, { next: setup.engine.allocate(u32, 1) });
      expect([...(await next.read())]).toEqual([6]);
      expect(said()).toEqual(['2: 1', '3: 3']);
    });

    test('a failed assertion fails the next wait, however many prints came first', async () => {
      const { engine } = setup;
      const values = Float32Array.from({ length: 1000 }, (_, k) => 986.5 - k);
      const { out } = engine.run(positive, 1000, { x: engine.buffer(values) });
      const error = await out.read().catch((thrown) => thrown);
      expect(error).toBeInstanceOf(KernelError);
      const [first, second, ...rest] = error.message.split('\n');
      expect(first).toMatch(
        /^kernel "positive" at .*: assertion failed in invocation 987: x is -0.5$/,
      );
      expect(codeAt(first)).toContain('assert(');
      expect(second).toMatch(/, invocation 988: x is -1.5$/);
      expect(rest.at(-1)).toBe('3 more failures were left out');
      expect(lines).toHaveLength(9);
      expect(await out.read()).toEqual(values);
    });

    test('a kernel without them is one dispatch', async () => {
      const plain = kernel('plain', { x: inout(f32) }, ({ x }) => ({ x: x.get().mul(0.5) }));
      expect((await setup.engine.report(plain)).lowerings).toEqual([]);
      expect((await setup.engine.report(halve)).lowerings).toContain('logged messages');
    });
  },
  { onPrint: (line) => lines.push(line), maxPrints: 8 },
);

test('an exported shader has no trace of them', async () => {
  const silent = kernel('halve', { x: inout(f32) }, ({ x }) => ({ x: x.get().mul(0.5) }));
  const withoutNumbers = async (each) =>
    String(await translators.wgsl(each, {})).replace(/\d+/g, '');
  expect(await withoutNumbers(halve)).toBe(await withoutNumbers(silent));
});

test('too long a message is refused', () => {
  expect(() => kernel('long', {}, (_, i) => print(Array(63).fill(i)))).toThrow(
    /at most 62 numbers, not 63/,
  );
});
