import { serve } from './serve.ts';

const handle = serve((reply, transfer) => postMessage(reply, { transfer }));
addEventListener('message', ({ data }) => handle(data));
