/** Far more than a JavaScript engine lets pass without a full collection. */
const BALLAST_BYTES = 256 << 20;

const ballast: WeakRef<ArrayBuffer>[] = [];

/**
 * Where no script can start the garbage collector, a large array buffer prompts it. Its pages are
 * never touched, so it takes no memory. Settles after a turn of the event loop, in which
 * finalisers run.
 */
export function urgeCollection(): Promise<void> {
  try {
    // A weak reference carries it through minor collections, which would otherwise be enough.
    ballast[0] = new WeakRef(new ArrayBuffer(BALLAST_BYTES));
  } catch {
    // An engine collects before it refuses, which is all that was wanted.
  }
  return new Promise((resolve) => setTimeout(resolve));
}
