import type { StatementOf } from '../nodes.ts';

/** When an invocation touched a word. `phase` counts the barriers that its workgroup had passed. */
export interface Touch {
  readonly invocation: number;
  readonly group: number;
  readonly phase: number;
  readonly statement: StatementOf<'let' | 'store'>;
  readonly writes: boolean;
  /** What it wrote, if that is known. */
  readonly value?: number;
}

interface History {
  write?: Touch;
  /** Workgroups run in order, so if any other group has read the word, this one's has. */
  firstRead?: Touch;
  /** The last reads by two different invocations, of which at least one is not the writer. */
  recentReads: Touch[];
}

function isUnordered(earlier: Touch | undefined, now: Touch): boolean {
  if (!earlier || earlier.invocation === now.invocation) return false;
  return earlier.group !== now.group || earlier.phase === now.phase;
}

/** Finds plain accesses to one memory that no barrier puts in order. Stores of equal values are valid. */
export class RaceDetector {
  readonly #words = new Map<number, History>();

  /** Records an access, and gives an earlier one with which it races, if there is any. */
  touch(word: number, now: Touch): Touch | undefined {
    const history = this.#words.get(word) ?? { recentReads: [] };
    this.#words.set(word, history);
    const { write } = history;
    if (now.writes) {
      history.write = now;
      const differs =
        write?.value !== undefined && now.value !== undefined && write.value !== now.value;
      return [history.firstRead, ...history.recentReads, differs ? write : undefined].find(
        (earlier) => isUnordered(earlier, now),
      );
    }
    // What it has just written itself, another can only spoil with a different value.
    if (write?.invocation === now.invocation && write.phase === now.phase) return undefined;
    const other = history.recentReads.findLast(({ invocation }) => invocation !== now.invocation);
    history.firstRead ??= now;
    history.recentReads = other ? [other, now] : [now];
    return isUnordered(write, now) ? write : undefined;
  }
}
