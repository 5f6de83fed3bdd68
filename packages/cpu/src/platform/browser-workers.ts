/**
 * Finds how a page can start a worker. A strict content policy allows only a file of the page's own
 * origin, and a CDN or some bundlers provide none, so the script also comes as text.
 */
import type { Reply, Request } from '../worker/protocol.ts';
import type { Listener } from './platform.ts';

type Start = () => Worker;

const ANSWER_MS = 20_000;
/** How long the worker that proved a way waits for a device to take it. */
const SPARE_MS = 2000;

let start: Start | undefined;
let search: Promise<string | undefined> | undefined;
let spare: Worker | undefined;

// Bundlers know this spelling, emit the file and put its new address here.
const fromFile: Start = () =>
  new Worker(new URL('../../dist/cpu-worker.js', import.meta.url), { type: 'module' });

async function fromText(): Promise<Start> {
  const { default: text } = await import('../worker/browser-text.ts');
  const url = URL.createObjectURL(new Blob([text], { type: 'text/javascript' }));
  return () => new Worker(url);
}

/**
 * The file is there if a bundler rewrote its address, or if this code still runs from the package's
 * own folder. A wrong guess costs only a line in the console.
 */
function isFileLikely(): boolean {
  return !/\.\.\/dist\/cpu/.test(String(fromFile)) || /dist\/browser\//.test(new Error().stack!);
}

function listen(worker: Worker, { onReply, onDeath }: Listener): Worker {
  // Each listener takes the place of the last.
  return Object.assign(worker, {
    onmessage: ({ data }: MessageEvent<Reply>) => onReply(data),
    onerror(event: ErrorEvent) {
      event.preventDefault();
      onDeath(event.message || 'its script did not load');
    },
  });
}

async function prove(way: Start): Promise<void> {
  const worker = way();
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    await new Promise<void>((resolve, reject) => {
      timer = setTimeout(reject, ANSWER_MS, 'it gave no answer');
      const onReply = (reply: Reply): void =>
        reply.kind === 'failed' ? reject(reply.message) : resolve();
      listen(worker, { onReply, onDeath: reject });
      worker.postMessage({ kind: 'start', thread: 0 } satisfies Request, []);
    });
  } catch (reason) {
    worker.terminate();
    throw reason;
  } finally {
    clearTimeout(timer);
  }
  [start, spare] = [way, worker];
  setTimeout(() => (spare = void spare?.terminate()), SPARE_MS);
}

async function tryEachWay(): Promise<string | undefined> {
  const ways: [string, () => Start | Promise<Start>][] = [
    ['a blob: URL', fromText],
    ['its file', () => fromFile],
  ];
  const failures: string[] = [];
  for (const [name, prepare] of isFileLikely() ? ways.toReversed() : ways) {
    try {
      return void (await prove(await prepare()));
    } catch (reason) {
      failures.push(`${name} (${reason})`);
    }
  }
  // The network may be back by the time of the next device.
  search = undefined;
  return `no worker starts from ${failures.join(' or ')}; a content security policy needs "worker-src blob:"`;
}

/** Gives the reason if there is no way. */
export function findWorker(): Promise<string | undefined> {
  return (search ??= tryEachWay());
}

export function takeWorker({ onReply, onDeath }: Listener): Worker {
  const worker = spare ?? start!();
  spare = undefined;
  // Its file may have gone, so the next device looks again.
  return listen(worker, { onReply, onDeath: (reason) => ((search = undefined), onDeath(reason)) });
}
