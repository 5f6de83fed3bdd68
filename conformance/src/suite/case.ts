import type { Engine, EngineOptions, HostArray, Operation } from '@isobit/engine';

export type OutputArray = HostArray;

/** A case's results, by name. Reports hold them whole, so keep them to some thousands of words. */
export type Outputs = Readonly<Record<string, OutputArray>>;

interface Computation<O extends Outputs> {
  readonly name: string;
  /** Options that change what the right answer is. */
  readonly options?: Pick<EngineOptions, 'flush' | 'softFloat'>;
  /** An operation for which a software driver must take the strategy that hardware would. */
  readonly asOnHardware?: Operation;
  /** Its buffers pass some 100 kB, so it cannot run under lowered limits. */
  readonly large?: boolean;
  /** Its input must be the same on every machine: use `Dice`, and no `Math.exp` or kin. */
  run(engine: Engine): Promise<O>;
  /** What an element of an output stands for, to be shown with a mismatch. */
  explain?(output: string, index: number): string;
}

/** An answer that owes nothing to isobit: the very bits, or a check that throws. */
type Oracle<O extends Outputs> = { expected(): O } | { check(outputs: O): void };

export type Case<O extends Outputs = Outputs> = Computation<O> & Oracle<O>;

export interface Area {
  /** Also names its file in `golden/`. */
  readonly name: string;
  /** Each case's digest, by name. */
  readonly golden: Readonly<Record<string, string>>;
  /** For lane-wise arithmetic, which no feature, limit or thread count can reach. */
  readonly skipsVariants?: boolean;
  cases(): readonly Case[];
}

/** Gives `check` the type that `run` returns. */
export function defineCase<O extends Outputs>(definition: Case<O>): Case {
  return definition;
}

/** Throws unless each number is within `tolerance` of the one expected. */
export function checkClose(
  what: string,
  actual: ArrayLike<number>,
  expected: ArrayLike<number>,
  tolerance: number,
): void {
  if (actual.length !== expected.length) {
    throw new Error(`${what} has ${actual.length} elements, not ${expected.length}`);
  }
  for (let index = 0; index < actual.length; index++) {
    if (Math.abs(actual[index] - expected[index]) <= tolerance) continue;
    throw new Error(
      `${what}[${index}] is ${actual[index]}, over ${tolerance} from ${expected[index]}`,
    );
  }
}
