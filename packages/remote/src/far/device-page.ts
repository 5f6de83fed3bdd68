/** The entry of the bundle that a browser page or a Deno process runs. */
import { createWebGl2Device } from '@isobit/webgl2';
import { createWebGpuDevice } from '@isobit/webgpu';
import { serveDevice } from './serve-device.ts';

declare const Deno: { env: { get(name: string): string } } | undefined;

const address = typeof Deno === 'undefined' ? location.href : Deno.env.get('ISOBIT_ADDRESS');
const socket = new WebSocket(address.replace(/^http/, 'ws'));
const receive = serveDevice(
  (frame) => socket.send(frame),
  (backend, options) => (backend === 'webgpu' ? createWebGpuDevice : createWebGl2Device)(options),
);
socket.binaryType = 'arraybuffer';
socket.addEventListener('message', (event) => receive(event.data));
