import { findBrowser } from '@isobit/remote';
import { chromium } from '@playwright/test';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { browserFlags } from '../../test/browser/flags.ts';
import { serveSite } from '../../test/browser/site.ts';
import type { Benchmark, Report, Timing } from '../harness.ts';
import type { Milestone } from '../layout/page/main.ts';
import { peerPath } from '../layout/peers.ts';

const NODES = 20_000;

function reportQuality(report: Report, [theirs, ...runs]: Milestone[]): void {
  report.figure(
    `cosmos.gl to 95% of its best, in ${theirs.steps} steps`,
    theirs.milliseconds / 1000,
    's',
  );
  for (const [position, ours] of runs.entries()) {
    const who = `webgl2 from ${position === 0 ? 'a random' : 'the multilevel'} start`;
    report.figure(
      `${who}: to equal quality, with compiling, in ${ours.steps} steps`,
      theirs.milliseconds / ours.milliseconds,
      '×',
      { atLeast: 1 },
    );
    report.figure(`${who}: neighbourhood preservation then`, ours.preservation, '', {
      atLeast: theirs.preservation,
    });
    report.figure(`${who}: stress then`, ours.stress, '', { atMost: theirs.stress });
  }
}

export default {
  title: 'A layout of 20k nodes beside cosmos.gl, in one page on SwiftShader (software)',
  async run(report) {
    const cosmos = join(dirname(peerPath('@cosmos.gl/graph')), 'index.min.js');
    const site = await serveSite(fileURLToPath(new URL('../layout/page', import.meta.url)));
    const browser = await chromium.launch({ executablePath: findBrowser(), args: browserFlags });
    try {
      const inNewPage = async <R>(call: string): Promise<R> => {
        const page = await browser.newPage({ bypassCSP: true });
        await page.goto(site.isolatedUrl);
        await page.addScriptTag({ path: cosmos });
        return page.evaluate<R>(`${call}(${NODES})`).finally(() => page.close());
      };
      const [theirs, ...ours] = await inNewPage<Timing[]>('timeSteps');
      for (const timing of ours) report.speedUp(`a step of ${timing.name}`, timing, theirs);
      reportQuality(report, await inNewPage<Milestone[]>('timeToQuality'));
    } finally {
      await browser.close();
      await site.close();
    }
  },
} satisfies Benchmark;
