/** WebAssembly instructions as trees of bytes, with branches that name their targets. */
import { opcodeOf, signed, unsigned } from './opcodes.ts';

export type ValueType = 'i32' | 'i64' | 'f32' | 'v128';
export const TYPE_BYTES = { i32: 0x7f, i64: 0x7e, f32: 0x7d, v128: 0x7b } as const;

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

export type Code = number | Structure | Branch | readonly Code[];

const [BLOCK, LOOP, IF, ELSE, END, BR, BR_IF, NO_RESULT] = [2, 3, 4, 5, 0x0b, 0x0c, 0x0d, 0x40];

export function op(name: string, ...operands: Code[]): Code {
  return operands.length === 0 ? opcodeOf(name) : [operands, opcodeOf(name)];
}

export function i32(value: number): Code {
  return [op('i32.const'), signed(value | 0)];
}

export function i64(value: number): Code {
  return [op('i64.const'), signed(value)];
}

export function bytesOf(word: number): number[] {
  return [word & 0xff, (word >>> 8) & 0xff, (word >>> 16) & 0xff, word >>> 24];
}

/** Missing lanes repeat the first. */
export function v128(words: readonly number[]): Code {
  return [op('v128.const'), [0, 1, 2, 3].map((lane) => bytesOf(words[lane] ?? words[0]))];
}

export function get(local: number): Code {
  return [op('local.get'), unsigned(local)];
}

export function set(local: number, value: Code): Code {
  return [op('local.set', value), unsigned(local)];
}

export function call(index: number, args: Code): Code {
  return [op('call', args), unsigned(index)];
}

/** A load, store or atomic at `offset` bytes past the address that is its first operand. */
export function memoryOp(name: string, offset: number, ...operands: Code[]): Code {
  const WORD_ALIGNED = 2;
  return [op(name, operands), WORD_ALIGNED, unsigned(offset)];
}

export function copyBytes(target: Code, source: Code, bytes: Code): Code {
  return [op('memory.copy', target, source, bytes), 0, 0];
}

export function fillBytes(target: Code, byte: Code, bytes: Code): Code {
  return [op('memory.fill', target, byte, bytes), 0];
}

/** Picks 32-bit lanes: 0 to 3 from `a` and 4 to 7 from `b`. */
export function shuffle(a: Code, b: Code, lanes: readonly number[]): Code {
  return [op('i8x16.shuffle', a, b), lanes.map((lane) => [0, 1, 2, 3].map((k) => 4 * lane + k))];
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

const isList = Array.isArray as (code: Code) => code is readonly Code[];

/** The bytes of a function's body, with its closing `end`. */
export function assemble(body: Code): number[] {
  const bytes: number[] = [];
  const open: (Label | undefined)[] = [];
  const write = (code: Code): void => {
    if (typeof code === 'number') {
      bytes.push(code);
    } else if (isList(code)) {
      for (let part = 0; part < code.length; part++) write(code[part]);
    } else if ('target' in code) {
      bytes.push(code.opcode, ...unsigned(open.length - 1 - open.lastIndexOf(code.target)));
    } else {
      bytes.push(code.opcode, code.result ? TYPE_BYTES[code.result] : NO_RESULT);
      open.push(code.label);
      write(code.body);
      open.pop();
      bytes.push(END);
    }
  };
  write([body, END]);
  return bytes;
}
