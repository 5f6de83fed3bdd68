/**
 * `print` and `assert`. Each is a call to a routine that does nothing and carries a message, so every
 * pass and printer can drop it. The engine looks for them before it lowers a kernel.
 */
import { MESSAGE_WORDS } from '../messages.ts';
import type { Message, Routine } from '../nodes.ts';
import { wordsOf } from '../types.ts';
import { when } from './control.ts';
import { isRecord, itemsOf } from './fixed-array.ts';
import { userLocation } from './location.ts';
import { currentTrace, fail } from './trace.ts';
import { coerce, Value, type Like } from './value.ts';

/** The text and the kernel values that show `part`, in order. */
function piecesOf(part: unknown): (string | Value)[] {
  if (part instanceof Value) return [part];
  const items = itemsOf(part)?.map(piecesOf);
  if (items) return ['[', ...joined(items, ', '), ']'];
  if (!isRecord(part)) return [String(part)];
  const members = Object.entries(part).map(([name, member]) => [`${name}: `, ...piecesOf(member)]);
  return ['{ ', ...joined(members, ', '), ' }'];
}

const joined = (lists: (string | Value)[][], separator: string): (string | Value)[] =>
  lists.flatMap((list, k) => (k === 0 ? list : [separator, ...list]));

function addMessage(kind: Message['kind'], parts: readonly unknown[]): void {
  const trace = currentTrace();
  const [texts, values]: [string[], Value[]] = [[''], []];
  for (const piece of joined(parts.map(piecesOf), ' ')) {
    if (typeof piece === 'string') texts[values.length] += piece;
    else texts[values.push(piece)] = '';
  }
  const words = values.reduce((total, { type }) => total + wordsOf(type), 0);
  if (words > MESSAGE_WORDS) fail(`${kind}() shows at most ${MESSAGE_WORDS} numbers, not ${words}`);
  const routine: Routine = {
    name: kind,
    parameters: values.map(({ type }, id) => ({ id, type, name: 'value' })),
    result: 'u32',
    body: [{ kind: 'return', value: coerce('u32', 0).operand() }],
    message: { kind, texts, at: userLocation() },
  };
  const args = values.map((value) => value.operand());
  trace.define('u32', { kind: 'call', routine, args });
}

/**
 * Shows text, kernel values, structs and matrices on one line, at the engine's next wait. A line
 * holds at most 62 numbers. The text stays on the host, and never enters a shader.
 */
export function print(...parts: unknown[]): void {
  addMessage('print', parts);
}

/**
 * Where `condition` is false, the engine's next wait fails and shows `parts`. The invocation goes
 * on. The first 10 failures since the last wait are kept.
 */
export function assert(condition: Like<'bool'>, ...parts: unknown[]): void {
  when(coerce('bool', condition).not(), () => addMessage('assert', parts));
}
