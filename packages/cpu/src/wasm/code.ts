/** WebAssembly instructions as trees of bytes, with branches that name their targets. */
import { bytes, opcodeOf, signed, unsigned, type Bytes } from './opcodes.ts';

export type ValueType = 'i32' | 'i64' | 'f32' | 'f64' | 'v128';
export const TYPE_BYTES = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b } as const;

/** The words in a `v128`, and so the invocations that run side by side. */
export const WIDTH = 4;

/** A label of the IR, or anything with an identity. */
export type Label = number | object;

interface Structure {
  readonly opcode: number;
  readonly body: Code;
  readonly label?: Label;
  readonly result?: ValueType;
}

interface Branch {
  readonly opcode: number;
  readonly target: Label;
}

/** A number is one byte. */
export type Code = Bytes | number | Structure | Branch | readonly Code[];

const [BLOCK, LOOP, IF, ELSE, END, BR, BR_IF, NO_RESULT] = [2, 3, 4, 5, 0x0b, 0x0c, 0x0d, 0x40];

const [LOCAL_GET, LOCAL_SET] = [bytes(0x20), bytes(0x21)];
const WORD_ALIGNED = bytes(2);

const isList = Array.isArray as (code: Code) => code is readonly Code[];

/** `last` after some operands. Code with no structure in it stays flat, which is most code. */
function after(operands: readonly Code[], last: Bytes): Code {
  let flat = '';
  for (let k = 0; k < operands.length; k++) {
    const operand = operands[k];
    const part = isList(operand)
      ? after(operand, '')
      : typeof operand === 'number'
        ? bytes(operand)
        : operand;
    if (typeof part !== 'string') return [operands, last];
    flat += part;
  }
  return flat + last;
}

export function op(name: string, ...operands: Code[]): Code {
  return after(operands, opcodeOf(name));
}

export function i32(value: number): Code {
  return opcodeOf('i32.const') + signed(value | 0);
}

export function i64(value: number): Code {
  return opcodeOf('i64.const') + signed(value);
}

export function bytesOf(word: number): Bytes {
  return bytes(word & 0xff, (word >>> 8) & 0xff, (word >>> 16) & 0xff, word >>> 24);
}

/** Missing lanes repeat the first. */
export function v128(words: readonly number[]): Code {
  let code = opcodeOf('v128.const');
  for (let lane = 0; lane < WIDTH; lane++) code += bytesOf(words[lane] ?? words[0]);
  return code;
}

export function get(local: number): Code {
  return LOCAL_GET + unsigned(local);
}

export function set(local: number, value: Code): Code {
  const last = LOCAL_SET + unsigned(local);
  return typeof value === 'string' ? value + last : after([value], last);
}

export function call(index: number, args: Code): Code {
  return [op('call', args), unsigned(index)];
}

/** A load, store or atomic at `offset` bytes past the address that is its first operand. */
export function memoryOp(name: string, offset: number, ...operands: Code[]): Code {
  return after(operands, opcodeOf(name) + WORD_ALIGNED + unsigned(offset));
}

export function copyBytes(target: Code, source: Code, size: Code): Code {
  return [op('memory.copy', target, source, size), 0, 0];
}

export function fillBytes(target: Code, byte: Code, size: Code): Code {
  return [op('memory.fill', target, byte, size), 0];
}

/** Picks 32-bit lanes: 0 to 3 from `a` and 4 to 7 from `b`. */
export function shuffle(a: Code, b: Code, lanes: readonly number[]): Code {
  let last = opcodeOf('i8x16.shuffle');
  for (const lane of lanes) last += bytesOf(0x03020100 + 0x04040404 * lane);
  return after([a, b], last);
}

export function block(label: Label, body: Code, result?: ValueType): Code {
  return { opcode: BLOCK, label, body, result };
}

export function loop(label: Label, body: Code): Code {
  return { opcode: LOOP, label, body };
}

export function when(condition: Code, accept: Code, reject?: Code, result?: ValueType): Code {
  const body = reject === undefined ? accept : [accept, ELSE, reject];
  return [condition, { opcode: IF, body, result }];
}

export function branch(target: Label): Code {
  return { opcode: BR, target };
}

export function branchIf(target: Label, condition: Code): Code {
  return [condition, { opcode: BR_IF, target }];
}

/** Runs `body`, then again for as long as `condition` holds. */
export function doWhile(body: Code, condition: Code): Code {
  const again = {};
  return loop(again, [body, branchIf(again, condition)]);
}

/** The bytes of a function's body, with its closing `end`. */
export function assemble(body: Code): Bytes {
  let written = '';
  const open: (Label | undefined)[] = [];
  const write = (code: Code): void => {
    if (typeof code === 'string') {
      written += code;
    } else if (typeof code === 'number') {
      written += bytes(code);
    } else if (isList(code)) {
      for (let part = 0; part < code.length; part++) write(code[part]);
    } else if ('target' in code) {
      written += bytes(code.opcode) + unsigned(open.length - 1 - open.lastIndexOf(code.target));
    } else {
      written += bytes(code.opcode, code.result ? TYPE_BYTES[code.result] : NO_RESULT);
      open.push(code.label);
      write(code.body);
      open.pop();
      written += bytes(END);
    }
  };
  write([body, END]);
  return written;
}
