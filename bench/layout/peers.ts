import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const require = createRequire(new URL('../peers/package.json', import.meta.url));

/** Where an npm peer's file is. Peers are installed apart from the product. */
export function peerPath(name: string): string {
  try {
    return require.resolve(name);
  } catch (cause) {
    throw new Error(`${name} is not installed: run "npm ci" in bench/peers`, { cause });
  }
}

// oxlint-disable-next-line typescript/no-explicit-any -- their types are not installed with the product
export function importPeer(name: string): Promise<any> {
  return import(pathToFileURL(peerPath(name)).href);
}
