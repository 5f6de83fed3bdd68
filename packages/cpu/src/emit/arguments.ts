/**
 * The words that the host passes, at the start of a thread's frame: the count, then each buffer's
 * address and length, then the uniforms.
 */
import { buffersOf, wordsOf, type Expression, type Kernel } from '@isobit/ir';

export const COUNT_WORD = 0;

export function addressWord(kernel: Kernel, buffer: string): number {
  return 1 + 2 * buffersOf(kernel).findIndex(({ name }) => name === buffer);
}

export function lengthWord(kernel: Kernel, buffer: string): number {
  return addressWord(kernel, buffer) + 1;
}

/** With no name, the word after the last uniform. */
export function uniformWord(kernel: Kernel, uniform?: string): number {
  let position = 1 + 2 * buffersOf(kernel).length;
  for (const { name, type } of kernel.uniforms) {
    if (name === uniform) break;
    position += wordsOf(type);
  }
  return position;
}

/** The word that an expression reads, if it is the count, a length or a uniform. */
export function argumentWord(kernel: Kernel, expression: Expression): number | undefined {
  if (expression.kind === 'length') return lengthWord(kernel, expression.memory);
  if (expression.kind === 'uniform') return uniformWord(kernel, expression.uniform);
  return expression.kind === 'builtin' && expression.builtin === 'count' ? COUNT_WORD : undefined;
}
