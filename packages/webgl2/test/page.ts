import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { findBrowser } from '@isobit/remote';
import { chromium } from '@playwright/test';
import { build } from 'tsdown';

const FLAGS = [
  '--enable-unsafe-swiftshader',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  ...(process.env.ISOBIT_BROWSER_ARGS?.trim().split(/\s+(?=--)/) ?? []),
];

export async function bundle(entry: URL, minify = false) {
  const [{ chunks }] = await build({
    config: false,
    entry: fileURLToPath(entry),
    platform: 'browser',
    deps: { alwaysBundle: [/./], onlyBundle: false },
    outputOptions: { codeSplitting: false },
    logLevel: 'silent',
    dts: false,
    write: false,
    clean: false,
    minify,
  });
  return chunks.find((chunk) => chunk.type === 'chunk')!.code;
}

/** Opens a page in which the functions that `entry` exports can be called by name. `wasm` is by path. */
export async function openPage(entry: URL, wasm: Record<string, Uint8Array> = {}) {
  const script = await bundle(entry);
  const server = createServer(({ url }, response) => {
    const [type, body] =
      url === '/'
        ? ['text/html', '<!doctype html>']
        : wasm[url!]
          ? ['application/wasm', wasm[url!]]
          : ['text/javascript', script];
    response.setHeader('content-type', type).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const browser = await chromium.launch({ executablePath: findBrowser(), args: FLAGS });
  const page = await browser.newPage();
  const warnings: string[] = [];
  page.on('console', (message) => warnings.push(message.text()));
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  return {
    warnings,
    call: (name: string, ...args: unknown[]) =>
      page.evaluate(`import('/entry.js').then((m) => m.${name}(...${JSON.stringify(args)}))`),
    async close() {
      await browser.close();
      server.close().closeAllConnections();
    },
  };
}
