import { KernelError } from '@isobit/ir';

/** A shader is not valid WGSL, or uses something that cannot be translated. */
export class WgslError extends KernelError {
  override name = 'WgslError';
  /** Both count from 1. */
  readonly line: number;
  readonly column: number;
  /**
   * The shader may be valid, and is too large for us.
   * @internal
   */
  isOverLimit = false;

  /** `at` is `file:line:column`. */
  constructor(at: string, problem: string) {
    const [, file, line, column] = /^(.*):(\d+):(\d+)$/s.exec(at)!;
    super(file, problem, at);
    this.message = `${at}: ${problem}`;
    this.line = Number(line);
    this.column = Number(column);
  }
}

class Complaint extends Error {}

/** Refuses the shader. The nearest `blaming` says where. */
export function complain(problem: string): never {
  throw new Complaint(problem);
}

class Excess extends Complaint {}

/** The same for a shader that passes a limit of our own. */
export function exceed(problem: string): never {
  throw new Excess(problem);
}

export function blaming<R>(at: string, work: () => R): R {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Complaint)) throw error;
    throw Object.assign(new WgslError(at, error.message), { isOverLimit: error instanceof Excess });
  }
}
