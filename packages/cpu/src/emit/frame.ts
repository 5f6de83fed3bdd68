/** Where a kernel's memories are. A thread's frame holds the argument words, then the arrays. */
import { buffersOf, type Kernel } from '@isobit/ir';
import { get, i32, memoryOp, op, set, WIDTH, type Code } from '../wasm/code.ts';
import { FRAME_MARGIN } from '../worker/protocol.ts';
import { addressWord, lengthWord, uniformWord } from './arguments.ts';
import type { Locals } from './locals.ts';

/** The parameter that holds the frame's address. */
export const FRAME = 0;
/** The parameters that hold a task's last two uniforms: its first unit, and the end of its units. */
export const [FIRST, END] = [FRAME + 1, FRAME + 2];
const CACHE_LINE = 64;

/** Where stores that must not happen go: the line before the frame, which is the thread's too. */
export function discardAddress(): Code {
  return op('i32.sub', get(FRAME), i32(FRAME_MARGIN));
}

export interface Extent {
  /** The first element is `offset` bytes past the address `base`. */
  readonly base: Code;
  readonly offset: number;
  /** In words. */
  readonly stride: number;
  readonly length: Code;
  /** An array's length. */
  readonly fixedLength?: number;
  /** An array's size, in whole vectors. */
  readonly bytes?: number;
  /** Whether another thread may use it at the same time. */
  readonly isContended: boolean;
}

export interface Frame {
  readonly bytes: number;
  readonly extents: ReadonlyMap<string, Extent>;
  readonly prologue: Code;
}

const roundUp = (bytes: number, unit: number): number => Math.ceil(bytes / unit) * unit;

export function layOutFrame(kernel: Kernel, locals: Locals, isThreaded: boolean): Frame {
  const extents = new Map<string, Extent>();
  const prologue: Code[] = [];
  const fetch = (word: number): Code => {
    const local = locals.reserve('i32');
    prologue.push(set(local, memoryOp('i32.load', 4 * word, get(FRAME))));
    return get(local);
  };
  for (const { name, stride } of buffersOf(kernel)) {
    const [base, length] = [fetch(addressWord(kernel, name)), fetch(lengthWord(kernel, name))];
    extents.set(name, { base, offset: 0, stride, length, isContended: isThreaded });
  }
  let offset = roundUp(4 * uniformWord(kernel), CACHE_LINE);
  for (const array of kernel.memories) {
    if (array.space === 'buffer') continue;
    const { space, name, stride, length } = array;
    const bytes = roundUp(4 * stride * length, 16);
    const size = { length: i32(length), fixedLength: length, bytes };
    extents.set(name, { base: get(FRAME), offset, stride, ...size, isContended: false });
    // The spare line keeps arrays of a power-of-two size out of each other's cache sets.
    offset += roundUp(space === 'local' ? WIDTH * bytes : bytes, CACHE_LINE) + CACHE_LINE;
  }
  return { bytes: offset, extents, prologue };
}
