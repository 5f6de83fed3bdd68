/** Browsers that no driver controls. Each is started on a page, which posts its outcome back. */
import { parseReport } from '@isobit/conformance';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { supervise, type Launch } from '../../packages/remote/src/host/supervisor.ts';
import { driverEnvironment } from '../../scripts/drivers.ts';
import { serveSite } from '../browser/site.ts';
import { FIREFOX_PREFERENCES } from './firefox-preferences.ts';
import { installed, type Platform } from './platform.ts';

let site, onOutcome;

const receiver = {
  name: 'receive-outcome',
  configurePreviewServer: ({ middlewares }) =>
    void middlewares.use('/outcome', async (request, response) => {
      onOutcome({ [request.url.slice(1)]: await text(request) });
      response.end();
    }),
};

export const closeSite = () => site?.close();

/** Both browsers need a display for WebGL2. */
async function onDisplay(work) {
  const flags = ['-displayfd', '1', '-screen', '0', '800x600x24', '-nolisten', 'tcp'];
  const server = spawn(installed('/usr/bin/Xvfb'), flags, { stdio: ['ignore', 'pipe', 'ignore'] });
  try {
    const [number] = await once(server.stdout, 'data', { signal: AbortSignal.timeout(60_000) });
    return await work(`:${parseInt(number)}`);
  } finally {
    server.kill();
  }
}

function browser(
  backends,
  program,
  plan: (url: string, folder: string, backend: string) => Omit<Launch, 'program'>,
): Platform {
  return {
    backends,
    version: () =>
      execFileSync('dpkg-query', ['-W', ownerOf(installed(program))], { encoding: 'utf8' }),
    async run(backend, areas) {
      site ??= await serveSite('test/platforms/suite-page', [receiver]);
      const [name, isolation] = backend.split('-');
      const query = new URLSearchParams([
        ['backend', name],
        ...areas.map((area) => ['area', area]),
      ]);
      const url = `${isolation ? site.isolatedUrl : site.url}?${query}`;
      const { report, error } = await onDisplay(async (DISPLAY) => {
        const child = supervise((folder) => {
          const { args, env } = plan(url, folder, backend);
          return { program, args, env: { ...driverEnvironment(), ...env, DISPLAY, HOME: folder } };
        });
        return new Promise((resolve) => {
          onOutcome = resolve;
          void child.ended.then((output) => resolve({ error: `it stopped: ${output}` }));
          setTimeout(resolve, 3_600_000, { error: 'it gave no answer in an hour' }).unref();
        }).finally(child.stop);
      });
      if (error) throw new Error(error);
      return parseReport(report);
    },
  };
}

const ownerOf = (path) =>
  execFileSync('dpkg-query', ['-S', path], { encoding: 'utf8' }).split(':')[0];

export const BROWSERS = {
  firefox: browser(
    ['cpu', 'cpu-isolated', 'webgpu', 'webgl2'],
    '/usr/bin/firefox-esr',
    (url, folder) => {
      const lines = Object.entries(FIREFOX_PREFERENCES).map(
        (pair) => `user_pref(${pair.map((each) => JSON.stringify(each))});\n`,
      );
      writeFileSync(join(folder, 'user.js'), lines.join(''));
      return {
        args: ['--no-remote', '--profile', folder, url],
        env: { MOZ_CRASHREPORTER_DISABLE: '1', MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' },
      };
    },
  ),
  // An isolated page has shared memory only if it is asked for.
  webkit: browser(
    ['cpu', 'cpu-isolated', 'cpu-shared', 'webgl2'],
    '/usr/lib/x86_64-linux-gnu/webkit2gtk-4.1/MiniBrowser',
    (url, _, backend) => ({
      args: [url],
      env: {
        LIBGL_ALWAYS_SOFTWARE: '1',
        NO_AT_BRIDGE: '1',
        ...(backend === 'cpu-shared' && { JSC_useSharedArrayBuffer: '1' }),
      },
    }),
  ),
};
