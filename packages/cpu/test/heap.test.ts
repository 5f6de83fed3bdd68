import { LimitError } from '@isobit/ir';
import { expect, test } from 'vitest';
import { randomWords } from '../../../test/engines.ts';
import { Heap } from '../src/runtime/heap.ts';

const NO_MEMORY = { growTo() {}, move() {} };

test.for([
  [0, 1, 2],
  [2, 1, 0],
  [0, 2, 1],
  [1, 0, 2],
])('freed neighbours are joined in the order %i, %i, %i', (order) => {
  const heap = new Heap(1, NO_MEMORY);
  const blocks = [0, 1, 2, 3].map(() => heap.allocate(256));
  for (const position of order) heap.free(blocks[position]);
  expect(heap.allocate(768).address).toBe(blocks[0].address);
  expect(heap.allocate(16).address).toBe(blocks[3].address + 1024);
});

test('under random use, blocks keep their contents and only a full heap refuses', () => {
  const words = new Uint32Array(0x4000);
  const heap = new Heap(1, {
    growTo() {},
    move(moves) {
      for (let at = 0; at < moves.length; at += 3)
        words.copyWithin(moves[at], moves[at + 1], moves[at + 1] + moves[at + 2]);
    },
  });
  const contents = ({ address, words: size }) => words.subarray(address / 4, address / 4 + size);
  const [random, live] = [randomWords(3), []];
  let taken = 0;
  for (let mark = 1; mark < 3000; mark++) {
    const size = 16 * (1 + (random() % 60));
    // The first and the last line are never handed out.
    if (taken + size <= words.length - 32) {
      live.push({ mark, block: heap.allocate(size) });
      contents(live.at(-1).block).fill(mark);
      taken += size;
      continue;
    }
    expect(() => heap.allocate(size)).toThrow(LimitError);
    for (const freed of live.splice(random() % live.length, 3)) {
      expect(new Set(contents(freed.block))).toEqual(new Set([freed.mark]));
      heap.free(freed.block);
      taken -= freed.block.words;
    }
  }
  expect(heap.compactions).toBeGreaterThan(10);
});

test('memory that the system refuses is found by compacting', () => {
  const heap = new Heap(1000, {
    ...NO_MEMORY,
    growTo() {
      throw new RangeError('no');
    },
  });
  const [first] = [heap.allocate(8000), heap.allocate(16)];
  expect(() => heap.allocate(9000)).toThrow('the system refused to go past 65536 bytes');
  heap.free(first);
  expect(heap.allocate(9000).address).toBe(128);
});
