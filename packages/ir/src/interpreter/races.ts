/** When an invocation touched a word. `phase` counts the barriers that it had passed. */
export interface Touch {
  readonly invocation: number;
  readonly group: number;
  readonly phase: number;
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

/** Finds accesses to one memory that no barrier puts in order. */
export class RaceDetector {
  readonly #words = new Map<number, History>();

  /** Records an access, and gives an earlier one with which it races, if there is any. */
  touch(word: number, now: Touch, writes: boolean): Touch | undefined {
    const history = this.#words.get(word) ?? { recentReads: [] };
    this.#words.set(word, history);
    const rivals = writes
      ? [history.write, history.firstRead, ...history.recentReads]
      : [history.write];
    if (writes) {
      history.write = now;
    } else {
      const other = history.recentReads.findLast(({ invocation }) => invocation !== now.invocation);
      history.firstRead ??= now;
      history.recentReads = other ? [other, now] : [now];
    }
    return rivals.find((earlier) => isUnordered(earlier, now));
  }
}
