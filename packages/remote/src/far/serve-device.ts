import {
  parseKernel,
  type Allocation,
  type Command,
  type Device,
  type DeviceOptions,
} from '@isobit/ir';
import {
  chunksOf,
  decodeFrame,
  encodeError,
  encodeFrame,
  OBJECT_FIELDS,
  type RemoteBackend,
  type Reply,
  type Request,
} from '../protocol.ts';

/** Answers a remote device's requests from a real device. Returns the receiver of frames. */
export function serveDevice(
  send: (frame: ArrayBuffer) => void,
  open: (backend: RemoteBackend, options: DeviceOptions) => Promise<Device>,
): (frame: ArrayBuffer) => void {
  const objects = new Map<number, unknown>();
  let device: Device;
  /** What a call with no reply threw. Nothing after it can be trusted, so every wait reports it. */
  let failure: unknown;

  const reply = (message: Reply, payload?: Uint32Array): void =>
    send(encodeFrame(message, payload));
  const allocation = (id: number): Allocation => objects.get(id) as Allocation;

  async function answer(request: Request & { id: number }): Promise<void> {
    const { id } = request;
    try {
      if (failure) throw failure;
      if (request.kind === 'open') {
        device = await open(request.backend, request.options);
        return reply({ kind: 'done', id, info: device.info });
      }
      if (request.kind === 'read') {
        const data = await device.read(allocation(request.source), request.offset, request.words);
        for (const [offset, chunk] of chunksOf(data)) reply({ kind: 'data', id, offset }, chunk);
      } else {
        await device.finish();
      }
      reply({ kind: 'done', id });
    } catch (error) {
      reply({ kind: 'failed', id, error: encodeError(error) });
    }
  }

  function parseCommand(text: string): Command {
    return JSON.parse(text, (field, value) => {
      if (field === 'uniforms') return new Uint32Array(value);
      if (!OBJECT_FIELDS.includes(field) || typeof value !== 'number') return value;
      if (!objects.has(value)) throw new Error(`a command's ${field} was freed before its use`);
      return objects.get(value);
    });
  }

  function submit(words: Uint32Array, timer: number | undefined): void {
    const commands: Command[] = [];
    for (let at = 0; at < words.length;) {
      const command = objects.get(words[at++]) as Command;
      commands.push(command);
      if (command.kind !== 'dispatch') continue;
      command.uniforms.set(words.subarray(at, (at += command.uniforms.length)));
    }
    if (timer === undefined) device.submit(commands);
    else
      device.submit(commands, (milliseconds) => reply({ kind: 'timed', id: timer, milliseconds }));
  }

  function perform(request: Request, payload: Uint32Array): unknown {
    switch (request.kind) {
      case 'allocate':
        return objects.set(request.id, device.allocate(request.words));
      case 'free':
        device.free(allocation(request.id));
        return objects.delete(request.id);
      case 'write':
        return device.write(allocation(request.target), request.offset, payload);
      case 'kernel':
        return objects.set(request.id, parseKernel(request.text));
      case 'command':
        return objects.set(request.id, parseCommand(request.text));
      case 'forget':
        return objects.delete(request.id);
      case 'submit':
        return submit(payload, request.timer);
      case 'open':
      case 'read':
      case 'finish':
        return answer(request);
    }
  }

  return (frame) => {
    try {
      perform(...decodeFrame<Request>(frame));
    } catch (error) {
      failure ??= error;
    }
  };
}
