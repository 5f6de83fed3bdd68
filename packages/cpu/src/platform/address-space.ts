/** What fits under `ulimit -v`. A worker that finds no room ends the whole process, so this looks first. */
import { builtin } from './node-builtins.ts';

export const NO_GUARD_FLAG = '--disable-wasm-trap-handler';
/** What V8 reserves for a memory of any size, unless it was started with that flag. */
const GUARDED_BYTES = 10 * 2 ** 30;
/** A worker's heap, code, stack and allocator. */
const THREAD_BYTES = 256 * 2 ** 20;

function ownFigure(file: string, pattern: RegExp): number {
  return Number(
    pattern.exec(builtin('fs').readFileSync(`/proc/self/${file}`, 'latin1'))?.[1] ?? Infinity,
  );
}

/** The bytes that this process may still map. */
export function addressRoom(): number {
  // Deno would ask the user for leave to read these.
  if (process.platform !== 'linux' || process.versions.deno) return Infinity;
  try {
    const limit = ownFigure('limits', /^Max address space +(\d+)/m);
    return limit === Infinity ? limit : limit - 1024 * ownFigure('status', /^VmSize:\s+(\d+)/m);
  } catch {
    return Infinity;
  }
}

export function mostThreads(): number {
  return Math.max(Math.floor(addressRoom() / 4 / THREAD_BYTES), 1);
}

/** Whether a shared memory and that many workers fit, with some left for the program. */
export function hasRoomFor(threads: number): boolean {
  const room = addressRoom();
  const isGuarded = !`${process.execArgv} ${process.env.NODE_OPTIONS}`.includes(NO_GUARD_FLAG);
  return (isGuarded ? GUARDED_BYTES : room / 2) + (threads + 2) * THREAD_BYTES <= room;
}
