/** Starts TensorFlow.js on each back end: WebGPU in processes, and its own two in pages. */
import { findBrowser } from '@isobit/remote';
import { chromium } from '@playwright/test';
import { fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { browserFlags } from '../../test/browser/flags.ts';
import { serveSite } from '../../test/browser/site.ts';
import { THREADS } from '../engines/entrant.ts';
import { peerPath } from '../layout/peers.ts';
import type { Timed, Timer } from './timer.ts';

type Close = () => unknown;

async function inProcess(gpu: 'isobit' | 'Dawn', closers: Close[]): Promise<Timer> {
  // With no cache, a first call compiles its shader.
  const driver = { MESA_SHADER_CACHE_DISABLE: 'true', LP_NUM_THREADS: `${THREADS}` };
  const child = fork(new URL('on-webgpu.ts', import.meta.url), [gpu], {
    env: { ...process.env, ...driver },
  });
  closers.push(() => child.connected && child.disconnect());
  const answer = (): Promise<Timed> =>
    new Promise((resolve, reject) => {
      child.removeAllListeners('exit').once('message', resolve);
      child.once('exit', () => reject(new Error(`the process for ${gpu} has ended`)));
    });
  await answer();
  return (name) => (child.send(name), answer());
}

async function inPages(closers: Close[]): Promise<(api: 'cpu' | 'webgl2') => Promise<Timer>> {
  peerPath('@tensorflow/tfjs-backend-wasm');
  const site = await serveSite(fileURLToPath(new URL('page', import.meta.url)));
  closers.push(site.close);
  const args = [...browserFlags, '--disable-gpu-program-cache'];
  const browser = await chromium.launch({ executablePath: findBrowser(), args });
  closers.push(() => browser.close());
  return async (api) => {
    const page = await browser.newPage({ bypassCSP: true });
    await page.goto(site.isolatedUrl);
    await page.evaluate(`openTimer('${api}')`);
    return (name) => page.evaluate(`time('${name}')`);
  };
}

/** isobit comes first, and Dawn second. */
export async function withContenders(
  use: (timers: Record<string, Timer>) => Promise<void>,
): Promise<void> {
  const closers: Close[] = [];
  try {
    const inPage = await inPages(closers);
    await use({
      isobit: await inProcess('isobit', closers),
      Dawn: await inProcess('Dawn', closers),
      'its wasm': await inPage('cpu'),
      'its WebGL on SwiftShader': await inPage('webgl2'),
    });
  } finally {
    for (const close of closers.toReversed()) await close();
  }
}
