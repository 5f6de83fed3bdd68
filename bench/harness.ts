/** What a file in `cases/` exports by default. */
export interface Benchmark {
  readonly title: string;
  run(report: Report): Promise<void>;
}

/** One thing to time. */
export interface Contender {
  readonly name: string;
  /** Does the work once. It returns its own milliseconds if it times itself, as a process does. */
  run(): Promise<number | void> | number | void;
}

export interface Timing {
  readonly name: string;
  readonly medianMs: number;
  readonly fastestMs: number;
  readonly slowestMs: number;
}

export interface Figure {
  readonly what: string;
  readonly value: number;
  readonly unit: string;
  readonly atLeast?: number;
  readonly atMost?: number;
  readonly met?: boolean;
  readonly timings?: readonly Timing[];
}

export type Goal = Pick<Figure, 'atLeast' | 'atMost'>;

/** Times contenders in turn within each round, so that a busy spell falls on all of them. */
export async function race(
  contenders: readonly Contender[],
  { rounds = 7, warmUps = 2 } = {},
): Promise<Timing[]> {
  const samples = contenders.map((): number[] => []);
  for (let round = -warmUps; round < rounds; round++) {
    for (const [position, { run }] of contenders.entries()) {
      const start = performance.now();
      const milliseconds = (await run()) ?? performance.now() - start;
      if (round >= 0) samples[position].push(milliseconds);
    }
  }
  return contenders.map(({ name }, position) => {
    const sorted = samples[position].toSorted((a, b) => a - b);
    return {
      name,
      medianMs: sorted[sorted.length >> 1],
      fastestMs: sorted[0],
      slowestMs: sorted.at(-1)!,
    };
  });
}

export const rounded = (value: number): string => String(Number(value.toPrecision(3)));

/** Collects a benchmark's figures and prints each as it comes. */
export class Report {
  readonly figures: Figure[] = [];
  /** Why this run must not replace the recorded one, as when it was narrowed to a few jobs. */
  unrecorded?: string;
  readonly #onFigure: (figure: Figure) => void;

  constructor(onFigure: (figure: Figure) => void = () => {}) {
    this.#onFigure = onFigure;
  }

  /** How many times faster `ours` is than `peer`. */
  speedUp(what: string, ours: Timing, peer: Timing, goal: Goal = {}): void {
    this.figure(what, peer.medianMs / ours.medianMs, '×', goal, [ours, peer]);
  }

  figure(
    what: string,
    value: number,
    unit: string,
    goal: Goal = {},
    timings?: readonly Timing[],
  ): void {
    const { atLeast, atMost } = goal;
    const hasGoal = (atLeast ?? atMost) !== undefined;
    const met = hasGoal
      ? value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity)
      : undefined;
    const figure = { what, value, unit, ...goal, met, timings };
    this.figures.push(figure);
    printFigure(figure);
    this.#onFigure(figure);
  }
}

export const withUnit = (amount: string, unit: string): string =>
  amount + (/^[×%]?$/.test(unit) ? unit : ` ${unit}`);

/** Such as `≥ 6×`, or nothing for a figure with no target. */
export function describeGoal({ atLeast, atMost, unit }: Figure): string {
  if (atLeast !== undefined) return `≥ ${withUnit(rounded(atLeast), unit)}`;
  return atMost === undefined ? '' : `≤ ${withUnit(rounded(atMost), unit)}`;
}

/** What, result, target, and each median with the fastest and slowest round. */
export function printFigure(figure: Figure): void {
  const { what, value, unit, met, timings = [] } = figure;
  const times = timings.map(
    ({ name, medianMs, fastestMs, slowestMs }) =>
      `${name} ${rounded(medianMs)} ms (${rounded(fastestMs)}–${rounded(slowestMs)})`,
  );
  const goal = describeGoal(figure) + (met === false ? ', MISSED' : '');
  const cells = [what, withUnit(rounded(value), unit), goal, times.join('; ')];
  console.log(`  ${cells.filter(Boolean).join('  |  ')}`);
}
