import { parentPort } from 'node:worker_threads';
import type { Request } from './protocol.ts';
import { serve } from './serve.ts';

if (parentPort) {
  parentPort.on(
    'message',
    serve((reply, transfer) => parentPort!.postMessage(reply, transfer)),
  );
} else {
  // A send fails only once the parent has gone, and then this process ends too.
  const handle = serve((reply) => process.send!(reply, () => {}));
  process.on('message', (request: Request) =>
    handle(
      request.kind === 'learn'
        ? { ...request, module: new WebAssembly.Module(request.bytes) }
        : request,
    ),
  );
}
