import type { Reply, Request } from './protocol.ts';
import { Runner } from './runner.ts';

/** A worker's message handler. */
export function serve(
  reply: (message: Reply, transfer: ArrayBuffer[]) => void,
): (request: Request) => void {
  let runner: Runner;

  function handle(request: Request): void {
    switch (request.kind) {
      case 'start':
        runner = new Runner(
          request.memory ?? new WebAssembly.Memory({ initial: 1, maximum: request.pages }),
          request.thread,
        );
        return reply({ kind: 'ready' }, []);
      case 'learn':
        runner.load(request);
        return runner.warm(request);
      case 'forget':
        return runner.unload(request.id);
      case 'grow':
        return runner.growTo(request.pages);
      case 'write':
        return runner.heap.set(request.data, request.at);
      case 'touch':
        return runner.touch(request);
      case 'move':
        return runner.move(request.moves);
      case 'read': {
        const data = runner.heap.slice(request.at, request.at + request.words);
        return reply({ kind: 'done', ticket: request.ticket, data }, [data.buffer]);
      }
      case 'run':
        if (!runner.run(request.batch)) return;
        return reply({ kind: 'done', ticket: request.ticket, data: request.batch.times }, []);
    }
  }

  return (request) => {
    try {
      handle(request);
    } catch (error) {
      reply({ kind: 'failed', message: String(error) }, []);
    }
  };
}
