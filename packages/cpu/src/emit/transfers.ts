/** Fill and copy, called as kernels are, with a word as their unit. */
import {
  copyBytes,
  fillBytes,
  get,
  i32,
  memoryOp,
  op,
  set,
  when,
  doWhile,
  type Code,
} from '../wasm/code.ts';
import { encodeModule } from '../wasm/module.ts';
import { RUN_PARAMETERS, type Compiled } from './compile.ts';
import { END, FIRST, FRAME } from './frame.ts';

const [TARGET, SOURCE, BYTES, FILLED] = [3, 4, 5, 6];

/** The argument words are the count, the target's address, and the source's address or the value. */
export function compileTransfer(name: 'fill' | 'copy', isShared: boolean): Compiled {
  const argument = (word: number): Code => memoryOp('i32.load', 4 * word, get(FRAME));
  const skipped = op('i32.shl', get(FIRST), i32(2));
  const body = [
    set(TARGET, op('i32.add', argument(1), skipped)),
    set(SOURCE, argument(2)),
    set(BYTES, op('i32.shl', op('i32.sub', get(END), get(FIRST)), i32(2))),
    name === 'copy'
      ? copyBytes(get(TARGET), op('i32.add', get(SOURCE), skipped), get(BYTES))
      : fill(),
  ];
  const locals = ['i32', 'i32', 'i32', 'i32'] as const;
  const run = { name, parameters: RUN_PARAMETERS, results: [], locals, body };
  return { bytes: encodeModule([run], isShared), frameBytes: 64 };
}

function fill(): Code {
  const value = get(SOURCE);
  const isOneByte = op(
    'i32.eq',
    value,
    op('i32.mul', op('i32.and', value, i32(0xff)), i32(0x01010101)),
  );
  const storeWhile = (size: number, store: string, stored: Code): Code => {
    const fits = op('i32.le_u', op('i32.add', get(FILLED), i32(size)), get(BYTES));
    const round = [
      memoryOp(store, 0, op('i32.add', get(TARGET), get(FILLED)), stored),
      set(FILLED, op('i32.add', get(FILLED), i32(size))),
    ];
    return when(fits, doWhile(round, fits));
  };
  return when(isOneByte, fillBytes(get(TARGET), value, get(BYTES)), [
    storeWhile(16, 'v128.store', op('i32x4.splat', value)),
    storeWhile(4, 'i32.store', value),
  ]);
}
