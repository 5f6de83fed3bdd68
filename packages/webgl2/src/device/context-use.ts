import { DeviceError, DeviceLostError } from '@isobit/ir';
import type { Gl } from './context.ts';
import { resetState } from './state.ts';

const ERRORS = [
  'INVALID_ENUM',
  'INVALID_VALUE',
  'INVALID_OPERATION',
  'INVALID_FRAMEBUFFER_OPERATION',
] as const;

/** A wait polls without sleeping for this long, since timers are too coarse for small jobs. */
const EAGER_MILLISECONDS = 2;
/** How long disposal waits for the work that is under way. */
const PATIENCE_MILLISECONDS = 500;

/** Gives the function that puts the owner's state back. */
export type SaveState = () => () => void;

/** Our use of a context: sharing it with its owner, noticing failures, and waiting. */
export class ContextUse {
  readonly gl: Gl;
  /** Absent for a context of our own. */
  readonly #saveState: SaveState | undefined;
  readonly #framebuffer: WebGLFramebuffer;
  readonly #vertexArray: WebGLVertexArrayObject;
  readonly #onLost = (): void => {
    this.#wasLost = true;
    this.#failure ??= lostError();
  };
  #failure: DeviceError | undefined;
  #wasLost = false;
  #lettingGo: Promise<void> | undefined;
  #lastWait: Promise<unknown> = Promise.resolve();

  constructor(gl: Gl, saveState?: SaveState) {
    this.gl = gl;
    this.#saveState = saveState;
    this.#framebuffer = gl.createFramebuffer();
    this.#vertexArray = gl.createVertexArray();
    // The owner may restore the context before we next look, and our objects would not come back.
    gl.canvas.addEventListener('webglcontextlost', this.#onLost);
    if (!saveState) this.#enter();
  }

  get failure(): DeviceError | undefined {
    return this.#failure;
  }

  /** Does some GL work, unless the device has failed. A failure is kept for the waits to report. */
  run<T>(work: () => T): T | undefined {
    if (this.gl.isContextLost()) this.#onLost();
    if (this.#failure) return undefined;
    try {
      return this.#saveState ? this.#runBorrowed(work) : work();
    } catch (cause) {
      // A shader also fails to compile when memory has run out or the context is going.
      this.#failure = this.#flaggedError() ?? asDeviceError(cause);
      return undefined;
    }
  }

  /** Calls `collect` when the work so far is done and `isReady` holds. Waits end in order. */
  wait<T>(collect: () => T, isReady: () => boolean = () => true): Promise<T> {
    const { gl } = this;
    const fence = this.#failure ? null : gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    if (fence) gl.flush();
    const isDone = (): boolean =>
      !fence || (gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.SIGNALED && isReady());
    const waited = this.#lastWait.then(async () => {
      const start = performance.now();
      while (!this.#failure && !gl.isContextLost() && !isDone()) {
        await nextTask(performance.now() - start > EAGER_MILLISECONDS);
      }
      const result = this.run(() => {
        const collected = collect();
        this.#throwAnyError();
        return collected;
      });
      this.release(() => gl.deleteSync(fence));
      if (this.#failure) throw this.#failure;
      return result as T;
    });
    this.#lastWait = waited.catch(() => {});
    return waited;
  }

  /** Deletes objects, unless they went with the context: a restored one would flag an error. */
  release(deleteObjects: () => void): void {
    if (!this.#wasLost) deleteObjects();
  }

  /** Fails all waits and lets the context go. */
  async close(): Promise<void> {
    const { gl } = this;
    this.#failure = new DeviceError('The WebGL2 device was disposed');
    gl.canvas.removeEventListener('webglcontextlost', this.#onLost);
    this.release(() => {
      gl.deleteFramebuffer(this.#framebuffer);
      gl.deleteVertexArray(this.#vertexArray);
    });
    // Browsers allow few live contexts, and would otherwise wait for garbage collection.
    if (!this.#saveState) await (this.#lettingGo ??= loseWhenIdle(gl));
  }

  #enter(): void {
    const { gl } = this;
    resetState(gl);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
    gl.bindVertexArray(this.#vertexArray);
  }

  #runBorrowed<T>(work: () => T): T {
    const restore = this.#saveState!();
    try {
      this.#enter();
      const result = work();
      this.#throwAnyError();
      return result;
    } finally {
      restore();
    }
  }

  /** Asking costs a round trip to the driver, so on our own context it is done once per wait. */
  #flaggedError(): DeviceError | undefined {
    const { gl } = this;
    const code = gl.getError();
    if (gl.isContextLost() || code === gl.CONTEXT_LOST_WEBGL) return lostError();
    if (code === gl.OUT_OF_MEMORY) return new DeviceError('WebGL2 ran out of memory');
    if (code === gl.NO_ERROR) return undefined;
    return new DeviceError(`WebGL2 reported ${ERRORS.find((name) => gl[name] === code) ?? code}`);
  }

  #throwAnyError(): void {
    const error = this.#flaggedError();
    if (error) throw error;
  }
}

/** Losing a context blocks the thread until its draws end, so a busy one is lost later. */
function loseWhenIdle(gl: Gl): Promise<void> {
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  const start = performance.now();
  return new Promise((resolve) => {
    const poll = (): void => {
      if (!fence || gl.isContextLost()) return resolve();
      if (gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.SIGNALED) {
        gl.deleteSync(fence);
        return resolve(gl.getExtension('WEBGL_lose_context')?.loseContext());
      }
      const isOverdue = performance.now() - start > PATIENCE_MILLISECONDS;
      if (isOverdue) resolve();
      setTimeout(poll, isOverdue ? PATIENCE_MILLISECONDS : 1);
    };
    poll();
  });
}

function asDeviceError(cause: unknown): DeviceError {
  if (cause instanceof DeviceError) return cause;
  return new DeviceError(`WebGL2 failed: ${(cause as Error).message}`, { cause });
}

function lostError(): DeviceLostError {
  return new DeviceLostError('The WebGL2 context was lost');
}

/** Fences only signal between tasks. Passing through a message keeps timers from being slowed. */
async function nextTask(shouldSleep: boolean): Promise<void> {
  if (shouldSleep) await new Promise((resolve) => setTimeout(resolve, 1));
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.addEventListener('message', resolve);
    port1.start();
    port2.postMessage(0);
  });
  port1.close();
}
