/** Runs recorded transactions, with an invocation for each word of their buffer. */
import {
  builtinWord,
  countedLoop,
  currentTrace,
  declareBuffer,
  define,
  derive,
  input,
  kernel,
  lengthOf,
  loadWord,
  output,
  partitionPoint,
  select,
  storeValue,
  u32,
  variable,
  variants,
  when,
  type Kernel,
  type Transaction,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import type { KeyedWords } from '../collectives/merge-sort.ts';
import type { Launch, Plan, Runner } from '../runner.ts';
import { defer } from './defer.ts';
import { readGreatest } from './prefix.ts';

type Words = DeviceBuffer<'u32'>;

/** A word's transactions in one pass: few enough for a watchdog, and for a driver's cap on loops. */
const MOST_IN_PASS = 2048;

/** With several transactions, a record's first word says which it is for. */
export function foldKernelFor(
  source: Kernel,
  transactions: readonly Transaction[],
  words: number,
): Kernel {
  const { name, body, normalFloats } = source;
  const first = Number(transactions.length > 1);
  // The transactions keep their ids, so the trace starts beside the body that they come from.
  return derive({ name: `${name}.fold`, uniforms: [], memories: [], body, normalFloats }, () => {
    currentTrace().uniforms.push({ name: 'done', type: 'u32' });
    for (const each of ['keys', 'order']) declareBuffer(each, { access: 'input' });
    declareBuffer('operands', { access: 'input' }, 'u32', words);
    declareBuffer('target', { access: 'inout', slot: 1 });
    const key = builtinWord('index').add(1);
    const start = partitionPoint(u32(0), lengthOf('keys'), (k) => loadWord('keys', k).lt(key));
    const from = start.add(define('u32', { kind: 'uniform', uniform: 'done' }));
    const cell = variable(loadWord('target', u32(0)), 'cell');
    countedLoop(from, from.add(MOST_IN_PASS), (k) => {
      when(loadWord('keys', k).ne(key), () => currentTrace().add({ kind: 'break' }));
      const record = loadWord('order', k);
      transactions.forEach((transaction, kind) => {
        const add = (): void =>
          transaction.addTo(cell, (position) => loadWord('operands', record, first + position));
        if (first) when(loadWord('operands', record).eq(kind), add);
        else add();
      });
    });
    storeValue('target', u32(0), cell);
  });
}

const rankInKey = /* @__PURE__ */ variants(() =>
  kernel('rankInKey', { keys: input(u32), ranks: output(u32) }, ({ keys }, k) => {
    const key = keys.at(k);
    return {
      ranks: select(key.eq(0), 0, k.sub(partitionPoint(u32(0), k, (j) => keys.at(j).lt(key)))),
    };
  }),
);

export function runFold(
  runner: Runner,
  fold: Plan,
  { keys, values: order }: KeyedWords,
  operands: Words,
  target: Words,
): void {
  const buffers = new Map(Object.entries({ keys, order, operands, target }));
  const whole: Launch = {
    count: target.length,
    buffers,
    uniforms: Uint32Array.of(0),
    changes: false,
  };
  if (keys.length <= MOST_IN_PASS) return fold.run(runner, whole);
  buffers.set('ranks', runner.run(rankInKey(), keys.length, { keys }).ranks);
  defer(runner, whole, async (ahead, launch) => {
    const last = await readGreatest(ahead, launch.buffers.get('ranks')!.as(u32));
    for (let done = 0; done <= last; done += MOST_IN_PASS)
      fold.run(ahead, { ...launch, uniforms: Uint32Array.of(done) });
  });
}
