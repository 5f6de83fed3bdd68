import type { Allocation, Command } from '@isobit/ir';
import { wordOf } from './plan.ts';

/** Past this many, looking through them would cost more than it saves. */
const MOST_SPANS = 512;

/** The words that work may have used since the machine was last idle. A write to others need not wait. */
export class InFlight {
  #spans: [first: number, end: number][] = [];

  clear(): void {
    if (this.#spans.length > 0) this.#spans = [];
  }

  add(first: number, words: number): void {
    if (this.#spans.length < MOST_SPANS) this.#spans.push([first, first + words]);
  }

  addBlock(block: Allocation): void {
    this.add(wordOf(block, 0), block.words);
  }

  addCommands(commands: readonly Command[]): void {
    for (const command of commands) {
      if (this.#spans.length === MOST_SPANS) return;
      if (command.kind === 'dispatch') {
        for (const { allocation } of command.buffers) this.addBlock(allocation);
        if (typeof command.count !== 'number') this.addBlock(command.count.allocation);
      } else if (command.kind === 'copy' || command.kind === 'fill') {
        this.addBlock(command.target);
        if (command.kind === 'copy') this.addBlock(command.source);
      }
    }
  }

  overlaps(at: number, words: number): boolean {
    const spans = this.#spans;
    return (
      spans.length === MOST_SPANS || spans.some(([first, end]) => at < end && first < at + words)
    );
  }
}
