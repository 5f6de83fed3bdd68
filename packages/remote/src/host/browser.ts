import type { Device, DeviceOptions } from '@isobit/ir';
import type { RemoteBackend } from '../protocol.ts';
import { findBrowser } from './find-executable.ts';
import { launch } from './launch.ts';
import { openRemoteDevice } from './remote-device.ts';

export interface BrowserDeviceOptions extends DeviceOptions {
  /** Further flags and environment variables, to choose a driver for instance. */
  readonly browser?: { readonly args?: readonly string[]; readonly env?: Record<string, string> };
}

const FLAGS = [
  '--headless',
  // The page is opened through this pipe, and the browser ends when its other end closes.
  '--remote-debugging-pipe',
  '--no-startup-window',
  // Use the machine's GPU, which headless mode otherwise ignores, and SwiftShader failing that.
  '--enable-gpu',
  '--enable-unsafe-swiftshader',
  // Otherwise the browser may switch compositors as it starts, which loses the page's context.
  '--disable-gpu-compositing',
  // A software driver can rightly take long, and nobody is watching the page.
  '--disable-gpu-watchdog',
  '--disable-hang-monitor',
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
  // Containers give shared memory only 64 MB.
  '--disable-dev-shm-usage',
  // Reach nothing but our own page, and ask for nothing.
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-extensions',
  '--disable-breakpad',
  '--password-store=basic',
  '--use-mock-keychain',
];

/** A device that computes in a headless Chromium of its own. */
export async function createBrowserDevice(
  backend: RemoteBackend,
  { browser, ...options }: BrowserDeviceOptions = {},
): Promise<Device> {
  const program = findBrowser();
  const channel = await launch(`the browser (${program})`, (address, folder) => ({
    program,
    env: browser?.env,
    args: [
      ...FLAGS,
      ...(backend === 'webgpu' ? ['--enable-unsafe-webgpu'] : []),
      // Chromium refuses to run its sandbox as root.
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
      `--user-data-dir=${folder}`,
      ...(process.env.ISOBIT_BROWSER_ARGS ?? '')
        .trim()
        .split(/\s+(?=--)/)
        .filter(Boolean),
      ...(browser?.args ?? []),
    ],
    devToolsCommand: { id: 1, method: 'Target.createTarget', params: { url: address } },
  }));
  return openRemoteDevice(channel, backend, options);
}
