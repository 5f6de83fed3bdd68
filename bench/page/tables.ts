/** Turns recorded figures into the blocks of Markdown and the chart's rows. */
import { describeGoal, rounded, withUnit, type Figure } from '../harness.ts';
import type { Results } from '../results.ts';
import type { ChartRow, Span } from './chart.ts';
import { BACKENDS, COSTS, ENGINE_JOBS, ENGINES, JOBS } from './contents.ts';
import type { FirstAndWarm, JobRow, Quote } from './contents.ts';

const NONE = '–';

const unique = <T>(items: readonly T[]): T[] => [...new Set(items)];
const isMissed = ({ met }: Figure): boolean => met === false;
const fileOf = (name: string): string => `../bench/results/${name}.json`;
const link = (name: string, text = name): string => `[${text}](${fileOf(name)})`;

function table(heading: readonly string[], rows: readonly (readonly string[])[]): string {
  const lines = [heading, heading.map(() => '---'), ...rows];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function matching(results: Results, { benchmark, what }: Quote): Figure[] {
  return results.get(benchmark)?.figures.filter((figure) => what.test(figure.what)) ?? [];
}

/** A recorded benchmark that lacks the figure is an error, so that a renamed figure cannot drop out. */
function quoted(results: Results, quote?: Quote): Figure[] {
  if (!quote || !results.has(quote.benchmark)) return [];
  const figures = matching(results, quote);
  if (figures.length > 0) return figures;
  throw new Error(
    `bench/page/contents.ts quotes ${quote.what}, but bench/results/${quote.benchmark}.json has no such figure`,
  );
}

/** A figure of our time over a peer's, as a speed. */
function asSpeed(figure: Figure): Figure {
  if (!/time over/.test(figure.what)) return figure;
  const { value, atMost } = figure;
  return { ...figure, value: 1 / value, atLeast: atMost && 1 / atMost, atMost: undefined };
}

/** Two digits, which is all that a rerun keeps, unless they would make a miss look like its target. */
function digitsOf(figure: Figure): string {
  const short = Number(figure.value.toPrecision(2));
  const looksMet = short >= (figure.atLeast ?? -Infinity) && short <= (figure.atMost ?? Infinity);
  return isMissed(figure) && looksMet ? rounded(figure.value) : String(short);
}

function rangeOf(figures: readonly Figure[]): string {
  const sorted = figures.toSorted((a, b) => a.value - b.value);
  return withUnit(unique([sorted[0], sorted.at(-1)!].map(digitsOf)).join('–'), sorted[0].unit);
}

/** In bold and with the target, if any of the figures misses it. */
function cellOf(figures: readonly Figure[]): string {
  if (figures.length === 0) return NONE;
  const goals = unique(figures.filter(isMissed).map(describeGoal));
  return goals.length > 0 ? `**${rangeOf(figures)}** (${goals.join(', ')})` : rangeOf(figures);
}

const speedsOf = (results: Results, { first, warm }: JobRow): Figure[][] =>
  [first, warm].map((quote) => quoted(results, quote).map(asSpeed));

export function chartRowsOf(results: Results): ChartRow[] {
  const spanOf = (figures: Figure[]): Span | undefined =>
    figures[0] && {
      low: Math.min(...figures.map(({ value }) => value)),
      high: Math.max(...figures.map(({ value }) => value)),
      text: rangeOf(figures),
      target: figures.every(({ atLeast }) => atLeast) ? figures[0].atLeast : undefined,
      isMissed: figures.some(isMissed),
    };
  return JOBS.map((job) => {
    const [first, warm] = speedsOf(results, job).map(spanOf);
    return { label: `${job.work}, beside ${job.peer}`, first, warm };
  });
}

function machinesBlock(results: Results): string {
  const others = [...results].filter(([name]) => name !== 'hardware');
  const machines = unique(others.map(([, { machine }]) => machine)).join('; ');
  const gpu = results.has('hardware')
    ? `Only ${link('hardware')} was measured on a hardware GPU.`
    : '**No hardware GPU has been measured.**';
  return `${gpu} The machine: ${machines}.`;
}

function missedBlock(results: Results, shown: ReadonlySet<Figure>): string {
  const rows = [...results].flatMap(([name, { figures }]) => {
    const missed = figures.filter((figure) => isMissed(figure) && !shown.has(figure));
    const each = missed.map((figure) => `${figure.what}, ${cellOf([figure])}`);
    return missed.length > 0 ? [[link(name), each.join('; ').replaceAll('|', '\\|')]] : [];
  });
  const all = [...results.values()].flatMap(({ figures }) => figures);
  const [met, missed] = [true, false].map((is) => all.filter((each) => each.met === is).length);
  const count = `Of ${met + missed} targets in ${results.size} benchmarks, ${met} are met.`;
  if (rows.length === 0) return count;
  return `${count} The misses that are not above:\n\n${table(['Benchmark', 'Missed'], rows)}`;
}

/** By the name in each block's marker. */
export function blocksOf(results: Results): Record<string, string> {
  const shown = new Set<Figure>();
  const show = (figures: Figure[]): Figure[] => (figures.forEach((it) => shown.add(it)), figures);
  const linksOf = (pairs: readonly FirstAndWarm[]): string => {
    const names = pairs.flatMap(({ first, warm }) => [first?.benchmark, warm?.benchmark]);
    const recorded = unique(names).filter((name) => name !== undefined && results.has(name));
    return recorded.map((name) => link(name!)).join(', ');
  };

  const jobs = JOBS.map((job) => [
    job.work,
    job.peer,
    ...[job.first, job.warm].map((quote) => cellOf(show(quoted(results, quote)).map(asSpeed))),
    linksOf([job]),
  ]);
  const headline = JOBS.filter(({ isHeadline }) => isHeadline).map((job) => [
    job.work,
    job.peer,
    ...speedsOf(results, job).map((figures) => (figures.length > 0 ? rangeOf(figures) : NONE)),
  ]);
  const engines = ENGINES.map(({ label, benchmark, comparison }) => [
    link(benchmark, label),
    ...Object.values(ENGINE_JOBS).map((job) => {
      const what = RegExp(`^${job}.*: ${comparison}`);
      return cellOf(show(matching(results, { benchmark, what })));
    }),
  ]);
  const bothOf = ({ first, warm }: FirstAndWarm): string =>
    [first, warm].map((quote) => cellOf(show(quoted(results, quote)))).join(' / ');
  const costs = COSTS.map(({ work, on }) => {
    const pairs = Object.keys(BACKENDS).map(on);
    return [work, ...pairs.map(bothOf), linksOf(pairs)];
  });

  const speedHeading = ['Work', 'Peer', 'First call', 'Warm'];
  const tables = {
    headline: table(speedHeading, headline),
    machines: machinesBlock(results),
    jobs: table([...speedHeading, 'Benchmark'], jobs),
    engines: table(['Speed in a page', ...Object.keys(ENGINE_JOBS)], engines),
    costs: table(['Time: first call / warm', ...Object.values(BACKENDS), 'Benchmark'], costs),
    missed: missedBlock(results, shown),
  };
  const text = Object.values(tables).join();
  const others = [...results.keys()].filter((name) => !text.includes(fileOf(name)));
  return { ...tables, others: `Also recorded: ${others.map((name) => link(name)).join(', ')}.` };
}
