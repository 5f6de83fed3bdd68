import { InputError, type BackendName, type Scalar } from '@isobit/ir';
import { differencesBetween, differenceText, type Difference, type Result } from './outputs.ts';

const FORMAT = 'isobit-conformance';
const VERSION = 1;

export interface Mismatch extends Partial<Difference> {
  readonly case: string;
  readonly run: string;
  /** What it disagrees with: the oracle, the golden digest or another run. */
  readonly against: string;
  readonly message: string;
}

/** The cases on one device, set up in one way. */
export interface Run {
  readonly name: string;
  readonly backend: BackendName;
  readonly adapter: string;
  readonly software: boolean;
  /** Whether the self-test chose soft float. */
  readonly softFloat: boolean;
  readonly milliseconds: number;
  /** By case. One that threw has a fault instead. */
  readonly digests: Readonly<Record<string, string>>;
  /** Errors, and disagreements with an oracle. */
  readonly faults: readonly Mismatch[];
}

export interface Report {
  /** Every case that was asked for, with its golden digest. */
  readonly golden: Readonly<Record<string, string | null>>;
  readonly runs: readonly Run[];
  /** By digest, so that runs which agree share one. */
  readonly results: Readonly<Record<string, Result>>;
}

export function mergeReports(reports: readonly Report[]): Report {
  return {
    golden: Object.assign({}, ...reports.map(({ golden }) => golden)),
    runs: reports.flatMap(({ runs }) => runs),
    results: Object.assign({}, ...reports.map(({ results }) => results)),
  };
}

type Subject = Pick<Mismatch, 'case' | 'run' | 'against'>;

export function mismatchesBetween(subject: Subject, expected: Result, actual: Result): Mismatch[] {
  return differencesBetween(expected, actual).map((difference) => ({
    ...subject,
    ...difference,
    message: differenceText(difference),
  }));
}

/** Every error, and every result that disagrees with its oracle or its golden digest. */
export function mismatchesIn({ golden, runs, results }: Report): Mismatch[] {
  return runs.flatMap((run) => {
    const strayed = Object.entries(run.digests).flatMap(([name, found]): Mismatch[] => {
      const wanted = golden[name];
      if (found === wanted || run.faults.some((fault) => fault.case === name)) return [];
      const subject = { case: name, run: run.name, against: 'the golden digest' };
      if (wanted && results[wanted])
        return mismatchesBetween(subject, results[wanted], results[found]);
      return [{ ...subject, message: `its digest is ${found}, not ${wanted ?? 'recorded yet'}` }];
    });
    return [...run.faults, ...strayed];
  });
}

/** Those of `cases` that another report's runs attempted. */
export function sharedCases(cases: readonly string[], there: Report): string[] {
  return cases.filter((name) =>
    there.runs.some(
      ({ digests, faults }) =>
        Object.hasOwn(digests, name) || faults.some((fault) => fault.case === name),
    ),
  );
}

/** The shared cases whose right result changed between the releases that wrote two reports. */
export function correctedCases(here: Report, there: Report): string[] {
  return sharedCases(Object.keys(here.golden), there).filter((name) => {
    const [ours, theirs] = [here.golden[name], there.golden[name]];
    return ours && theirs && ours !== theirs;
  });
}

/**
 * How each run here differs from each distinct result in another machine's report. In a corrected
 * case they must differ, so there the other report is held to its own release's golden digest.
 */
export function compareReports(here: Report, there: Report): Mismatch[] {
  const corrected = new Set(correctedCases(here, there));
  const theirOwn = mismatchesIn(there)
    .filter((mismatch) => corrected.has(mismatch.case))
    .map(({ run, against, ...mismatch }) => ({
      ...mismatch,
      run: `the other report's ${run}`,
      against: `${against} of its release`,
    }));
  const between = here.runs.flatMap((run) =>
    Object.entries(run.digests).flatMap(([name, found]) => {
      if (corrected.has(name)) return [];
      const seen = new Set([found]);
      return there.runs.flatMap((other): Mismatch[] => {
        const subject = { case: name, run: run.name, against: `the other report's ${other.name}` };
        const wanted = other.digests[name];
        const failure = wanted ? undefined : other.faults.find((fault) => fault.case === name);
        if (failure) return [{ ...subject, message: `there it failed: ${failure.message}` }];
        if (!wanted || seen.has(wanted)) return [];
        seen.add(wanted);
        return mismatchesBetween(subject, there.results[wanted], here.results[found]);
      });
    }),
  );
  return [...between, ...theirOwn];
}

export function mismatchText({ case: name, run, against, message }: Mismatch): string {
  return `${name} on ${run}, against ${against}: ${message}`;
}

function toBase64({ buffer, byteOffset, byteLength }: Uint32Array): string {
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

function fromBase64(text: string): Uint32Array {
  return new Uint32Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
}

/** JSON text, with each output's words as little-endian base64. */
export function serialiseReport(report: Report): string {
  const replace = (_: string, value: unknown): unknown =>
    value instanceof Uint32Array ? toBase64(value) : value;
  return `${JSON.stringify({ format: FORMAT, version: VERSION, ...report }, replace, 1)}\n`;
}

type StoredResults = Record<string, Record<string, { scalar: Scalar; words: string }>>;

function mapValues<A, B>(record: Record<string, A>, map: (value: A) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}

function decode({
  golden,
  runs,
  results,
}: Omit<Report, 'results'> & { results: StoredResults }): Report {
  for (const { name, digests, faults } of runs) {
    const isWhole =
      Array.isArray(faults) &&
      Object.values(digests).every((found) => Object.hasOwn(results, found));
    if (!isWhole) throw new Error(`the results of "${name}" are missing`);
  }
  const decoded = mapValues(results, (result) =>
    mapValues(result, ({ scalar, words }) => ({ scalar, words: fromBase64(words) })),
  );
  return { golden: { ...golden }, runs, results: decoded };
}

/** Reads what `serialiseReport` wrote. */
export function parseReport(text: string): Report {
  try {
    const stored = JSON.parse(text);
    if (stored?.format !== FORMAT) throw new Error('it is JSON of another kind');
    if (stored.version !== VERSION) {
      throw new Error(
        `it is in format version ${stored.version}, and this release reads ${VERSION}`,
      );
    }
    return decode(stored);
  } catch (cause) {
    throw new InputError(
      `expected a report from "isobit verify --out", but ${cause instanceof SyntaxError ? 'it is not complete JSON' : (cause as Error).message}`,
      { cause },
    );
  }
}
