import { findBrowser } from '@isobit/remote';
import { chromium } from '@playwright/test';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { browserFlags } from '../../test/browser/flags.ts';
import { serveSite } from '../../test/browser/site.ts';
import type { Benchmark, Timing } from '../harness.ts';
import { peerPath } from '../layout/peers.ts';

const NODES = 20_000;

export default {
  title: 'A layout step with 20k nodes beside cosmos.gl, in one page on SwiftShader (software)',
  async run(report) {
    const cosmos = join(dirname(peerPath('@cosmos.gl/graph')), 'index.min.js');
    const site = await serveSite(fileURLToPath(new URL('../layout/page', import.meta.url)));
    const browser = await chromium.launch({ executablePath: findBrowser(), args: browserFlags });
    try {
      const page = await browser.newPage({ bypassCSP: true });
      await page.goto(site.isolatedUrl);
      await page.addScriptTag({ path: cosmos });
      const [theirs, ...ours] = await page.evaluate<Timing[]>(`timeSteps(${NODES})`);
      for (const timing of ours) report.speedUp(timing.name, timing, theirs);
    } finally {
      await browser.close();
      await site.close();
    }
  },
} satisfies Benchmark;
