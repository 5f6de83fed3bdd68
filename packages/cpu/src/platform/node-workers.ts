import text from '../worker/node-text.ts';
import type { Reply } from '../worker/protocol.ts';
import { NO_GUARD_FLAG } from './address-space.ts';
import { builtin } from './node-builtins.ts';
import type { Listener, Thread } from './platform.ts';

export function spawnThread({ onReply, onDeath }: Listener): Thread {
  const { Worker } = builtin('worker_threads');
  const worker = new Worker(text, {
    eval: true,
    // The host's own flags, such as loaders and --input-type, would slow or break a worker.
    execArgv: [],
    // This is for its few lines of JavaScript. The default reserves up to 512 MB for each.
    resourceLimits: { codeRangeSizeMb: 16 },
  });
  worker.on('message', onReply);
  worker.on('error', (error) => onDeath(error.message));
  worker.on('exit', (code) => onDeath(`it exited with code ${code}`, true));
  return {
    send: (request, transfer) => worker.postMessage(request, transfer),
    hold: (isHeld) => (isHeld ? worker.ref() : worker.unref()),
    end: () => worker.terminate(),
  };
}

export function canSpawnProcess(): boolean {
  const { bun, deno } = process.versions;
  return !bun && !deno && process.allowedNodeEnvironmentFlags.has(NO_GUARD_FLAG);
}

/** A worker for when this process has no room for a memory, which only a flag at its start can cure. */
export function spawnProcess({ onReply, onDeath }: Listener): Thread {
  const { spawn } = builtin('child_process');
  const child = spawn(process.execPath, [NO_GUARD_FLAG, '--input-type=commonjs', '--eval', text], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    serialization: 'advanced',
    env: { ...process.env, NODE_OPTIONS: '' },
  });
  // An array arrives as a view of the whole message.
  child.on('message', (reply: Reply) =>
    onReply(reply.kind === 'done' ? { ...reply, data: reply.data?.slice() } : reply),
  );
  child.on('error', (error) => onDeath(error.message));
  child.on('exit', (code, signal) => onDeath(`it exited with ${signal ?? `code ${code}`}`));
  const ended = new Promise((resolve) => child.on('exit', resolve).on('error', resolve));
  return {
    send: (request) => child.send({ ...request, module: undefined }),
    hold: (isHeld) =>
      [child, child.channel].forEach((each) => (isHeld ? each?.ref() : each?.unref())),
    end: () => (child.kill('SIGKILL'), ended),
  };
}
