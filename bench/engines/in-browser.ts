import type { BackendName } from '@isobit/ir';
import { findBrowser } from '@isobit/remote';
import { chromium, type Page } from '@playwright/test';
import { fileURLToPath } from 'node:url';
import { browserFlags } from '../../test/browser/flags.ts';
import { serveSite } from '../../test/browser/site.ts';
import { race, type Report, type Timing } from '../harness.ts';
import { peerPath } from '../layout/peers.ts';
import type { Entrant } from './entrant.ts';
import { JOB_NAMES, jobOn, type JobName } from './jobs.ts';
import type { Calls } from './page/main.ts';
import type { Traffic } from './page/traffic.ts';

type Kind = Entrant['kind'];
type Listed = Pick<Entrant, 'name' | 'kind'>;

interface Comparison {
  readonly ours: Kind;
  readonly theirs: Kind;
  readonly label: string;
  /** The least speed, for the jobs that have a target. */
  targets(api: BackendName): Partial<Record<JobName, number>>;
}

const COMPARISONS: Comparison[] = [
  {
    ours: 'exact',
    theirs: 'library',
    label: 'exact mode beside the best library',
    targets: () => ({ map: 1, reduce: 1, scan: 1, sort: 1, coldStart: 0.7 }),
  },
  {
    ours: 'fast',
    theirs: 'by hand',
    label: 'fast mode beside shaders written by hand',
    targets: (api) => ({
      map: 0.9,
      reduce: 0.9,
      nBody: 0.9,
      ...(api === 'webgpu' && { dispatch: 0.9 }),
    }),
  },
];

function call<K extends keyof Calls>(
  page: Page,
  name: K,
  argument: Parameters<Calls[K]>[0],
): Promise<Awaited<ReturnType<Calls[K]>>> {
  return page.evaluate(`calls.${name}(${JSON.stringify(argument)})`);
}

function compare(
  report: Report,
  api: BackendName,
  job: JobName,
  entrants: Listed[],
  timings: Timing[],
): void {
  const namesOf = (wanted: Kind): string[] =>
    entrants.filter(({ kind }) => kind === wanted).map(({ name }) => name);
  const timed = (kind: Kind): Timing[] =>
    timings
      .filter(({ name }) => namesOf(kind).includes(name))
      .toSorted((a, b) => a.medianMs - b.medianMs);
  if (api === 'cpu' && job === 'matmul') {
    const peer = timings.find(({ name }) => name === 'TensorFlow.js')!;
    const what = `${jobOn(api, job).title}: exact mode beside TensorFlow.js`;
    report.speedUp(what, timed('exact')[0], peer, { atLeast: 1 });
  }
  for (const { ours, theirs, label, targets } of COMPARISONS) {
    const [[own], peers] = [timed(ours), timed(theirs)];
    if (peers.length === 0) continue;
    const lacking = namesOf(theirs).filter((name) => !peers.some((peer) => peer.name === name));
    const note = lacking.length > 0 ? ` (none in ${lacking.join(' or ')})` : '';
    const what = `${jobOn(api, job).title}: ${label}${note}`;
    report.figure(what, peers[0].medianMs / own.medianMs, '×', { atLeast: targets(api)[job] }, [
      own,
      ...peers,
    ]);
  }
}

/** Passes and bytes, beside the least that the shaders by hand take, if they do this job. */
async function compareTraffic(
  report: Report,
  page: Page,
  job: JobName,
  entrants: Listed[],
  timings: Timing[],
): Promise<void> {
  const trafficOf = async (wanted: Kind): Promise<Traffic[]> => {
    const found: Traffic[] = [];
    for (const { name, kind } of entrants) {
      if (kind === wanted && timings.some((each) => each.name === name))
        found.push(await call(page, 'traffic', name));
    }
    return found;
  };
  const theirs = await trafficOf('by hand');
  if (theirs.length === 0) return;
  const [ours] = await trafficOf('fast');
  for (const measure of ['passes', 'bytes'] as const) {
    const least = Math.min(...theirs.map((each) => each[measure]));
    const what = `${jobOn('webgpu', job).title}: ${ours[measure]} ${measure}, over ${least} by hand`;
    report.figure(what, ours[measure] / least, '×');
  }
}

/** Times every job on one API. `ISOBIT_JOBS` narrows them to a list, such as `map,sort`. */
export async function compareEngines(report: Report, api: BackendName): Promise<void> {
  peerPath('@tensorflow/tfjs-core');
  const jobs = JOB_NAMES.filter((job) => process.env.ISOBIT_JOBS?.split(',').includes(job) ?? true);
  if (jobs.length < JOB_NAMES.length) report.unrecorded = 'ISOBIT_JOBS narrowed it';
  const site = await serveSite(fileURLToPath(new URL('page', import.meta.url)));
  const args = [...browserFlags, '--disable-gpu-program-cache'];
  const browser = await chromium.launch({ executablePath: findBrowser(), args });
  async function inFreshPage<T>(use: (page: Page) => Promise<T>): Promise<T> {
    const page = await browser.newPage({ bypassCSP: true });
    await page.goto(site.isolatedUrl);
    return use(page).finally(() => page.close());
  }
  try {
    const entrants = await inFreshPage(async (page) => {
      const listed = await call(page, 'entrants', api);
      const adapter = await call(page, 'open', api);
      if (api !== 'cpu' && !/swiftshader/i.test(adapter))
        throw new Error(`the page got "${adapter}", not SwiftShader`);
      for (const job of jobs.filter((name) => name !== 'coldStart')) {
        const timings = await call(page, 'time', [api, job]);
        compare(report, api, job, listed, timings);
        if (api === 'webgpu') await compareTraffic(report, page, job, listed, timings);
      }
      return listed;
    });
    if (!jobs.includes('coldStart')) return;
    const starts = entrants.map(({ name }) => ({
      name,
      run: () => inFreshPage((page) => call(page, 'coldStart', [api, name])),
    }));
    compare(report, api, 'coldStart', entrants, await race(starts, { rounds: 3, warmUps: 0 }));
  } finally {
    await browser.close();
    await site.close();
  }
}
