import { loopWhile, range, variable, type Readable } from '@isobit/ir';
import type { Word } from './ordering.ts';

/** Visits the number of each set bit in some words, in ascending order. */
export function eachFlagged(
  flags: Readable<'u32'>,
  first: Word,
  end: Word,
  visit: (index: Word) => void,
): void {
  range(first, end, (word) => {
    const left = variable(flags.at(word), 'left');
    loopWhile(
      () => left.ne(0),
      () => {
        visit(word.mul(32).add(left.trailingZeros()));
        left.set(left.and(left.sub(1)));
      },
    );
  });
}
