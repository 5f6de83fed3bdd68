import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { UnavailableError } from '@isobit/ir';
import { importInstalled } from '@isobit/webgpu/installed';
import type { WebSocket, WebSocketServer } from 'ws';
import type { Channel } from './remote-device.ts';
import { supervise, type Launch, type Supervised } from './supervisor.ts';

const START_SECONDS = 90;
const PAGE = '<!doctype html><title>isobit</title><script type="module" src="page.js"></script>';

/**
 * Starts a program and waits for it to call back. Only `address`, on the loopback interface and
 * with a random token in it, is answered, and the server closes after the first connection.
 * Every user can read a command line, so `plan` must pass the address in another way.
 */
export async function launch(
  name: string,
  plan: (address: string, folder: string, script: string) => Launch,
): Promise<Channel> {
  const { default: script } = await import('../far/device-page-text.ts');
  const ws = await importInstalled<typeof import('ws')>('ws').catch((cause) => {
    throw new UnavailableError('the "ws" package is missing: install it beside the bundle', {
      cause,
    });
  });
  const root = `/${randomBytes(16).toString('hex')}/`;
  const server = createServer(({ url }, response) => {
    if (url === root) response.setHeader('content-type', 'text/html; charset=utf-8').end(PAGE);
    else if (url !== `${root}page.js`) response.writeHead(404).end();
    else response.setHeader('content-type', 'text/javascript').end(script);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}${root}`;

  let child: Supervised | undefined;
  let timer: NodeJS.Timeout | undefined;
  try {
    child = supervise((folder) => plan(address, folder, script));
    const outcome = await Promise.race([
      firstConnection(server, new ws.WebSocketServer({ noServer: true, path: root })),
      child.ended.then((output) => `stopped as it started${output && `:\n${output}`}`),
      new Promise<string>((resolve) => {
        timer = setTimeout(resolve, START_SECONDS * 1000, `did not start in ${START_SECONDS} s`);
      }),
    ]);
    if (typeof outcome === 'string') throw new UnavailableError(`${name} ${outcome}`);
    return channelOver(...outcome, child, name);
  } catch (error) {
    await child?.stop();
    throw error;
  } finally {
    clearTimeout(timer);
    server.close().closeAllConnections();
  }
}

function firstConnection(server: Server, sockets: WebSocketServer): Promise<[WebSocket, Socket]> {
  return new Promise((resolve) => {
    server.on('upgrade', (request, socket: Socket, head) =>
      sockets.handleUpgrade(request, socket, head, (webSocket) => resolve([webSocket, socket])),
    );
  });
}

function channelOver(
  webSocket: WebSocket,
  socket: Socket,
  child: Supervised,
  name: string,
): Channel {
  webSocket.binaryType = 'arraybuffer';
  return {
    send: (frame) => webSocket.send(frame),
    listen(onFrame, onClosed) {
      webSocket.on('message', (frame) => onFrame(frame as ArrayBuffer));
      webSocket.on('error', (error) => onClosed(`the line to ${name} failed: ${error.message}`));
      webSocket.on('close', () => {
        onClosed(`${name} stopped while it was in use`);
        void child.stop();
      });
    },
    hold: (held) => void (held ? socket.ref() : socket.unref()),
    close() {
      webSocket.terminate();
      return child.stop();
    },
  };
}
