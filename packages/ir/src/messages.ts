/** What `print` and `assert` say. */
import { fromWords } from './bits.ts';
import type { Block, Expression, Routine } from './nodes.ts';
import { scalarOf, wordsOf, type Type } from './types.ts';
import { routinesIn } from './walk.ts';

/** The most numbers in one message, where one of 64 bits counts as two. */
export const MESSAGE_WORDS = 62;

/** The routines that carry a message, however deep the calls that reach them. */
export const messagesIn = (block: Block): Routine[] =>
  routinesIn(block).filter(({ message }) => message);

export const hasMessages = (expression: Expression): boolean =>
  expression.kind === 'call' &&
  (!!expression.routine.message || messagesIn(expression.routine.body).length > 0);

/** The fewest digits that give the same `f32`. */
function floatText(x: number): string {
  for (let digits = 1; digits < 9 && Number.isFinite(x) && x !== 0; digits++) {
    const short = Number(x.toPrecision(digits));
    if (Math.fround(short) === x) return String(short);
  }
  return String(Number(x.toPrecision(9)));
}

function valueText(type: Type, words: readonly number[]): string {
  const scalar = scalarOf(type);
  const lanes = fromWords(scalar, words).map((number) => {
    if (Object.is(number, -0)) return '-0';
    if (scalar === 'f32') return floatText(number as number);
    return String(scalar === 'bool' ? number !== 0 : number);
  });
  return lanes.length > 1 ? `(${lanes.join(', ')})` : lanes[0];
}

/** A routine's message, given the words of its arguments. */
export function messageText({ message, parameters }: Routine, words: Iterable<number>): string {
  const left = [...words];
  const values = parameters.map(({ type }) => valueText(type, left.splice(0, wordsOf(type))));
  return message!.texts.map((text, k) => text + (values[k] ?? '')).join('');
}
