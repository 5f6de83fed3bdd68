import { TIMER_EXTENSION, type Gl } from './context.ts';

interface TimerExtension {
  readonly TIME_ELAPSED_EXT: GLenum;
  readonly GPU_DISJOINT_EXT: GLenum;
}

/** Times a series of steps on the device. */
export class Timer {
  readonly #gl: Gl;
  readonly #extension: TimerExtension;
  /** With no query for a step that ran while the context's owner was timing, as they cannot nest. */
  readonly #queries: (WebGLQuery | undefined)[] = [];

  constructor(gl: Gl) {
    this.#gl = gl;
    this.#extension = gl.getExtension(TIMER_EXTENSION) as TimerExtension;
  }

  time(step: () => void): void {
    const [gl, target] = [this.#gl, this.#extension.TIME_ELAPSED_EXT];
    const query = gl.getQuery(target, gl.CURRENT_QUERY) ? undefined : gl.createQuery();
    this.#queries.push(query);
    if (query) gl.beginQuery(target, query);
    try {
      step();
    } finally {
      if (query) gl.endQuery(target);
    }
  }

  isReady(): boolean {
    const gl = this.#gl;
    return this.#queries.every((q) => !q || gl.getQueryParameter(q, gl.QUERY_RESULT_AVAILABLE));
  }

  /** NaN stands for a time that could not be measured. */
  milliseconds(): number[] {
    const gl = this.#gl;
    const isSpoilt = gl.getParameter(this.#extension.GPU_DISJOINT_EXT) as boolean;
    return this.#queries.map((query) =>
      query && !isSpoilt ? gl.getQueryParameter(query, gl.QUERY_RESULT) / 1e6 : NaN,
    );
  }

  release(): void {
    for (const query of this.#queries) if (query) this.#gl.deleteQuery(query);
  }
}
