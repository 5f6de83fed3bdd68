import {
  DeviceLostError,
  LimitError,
  serialiseKernel,
  type Allocation,
  type Command,
  type Device,
  type DeviceInfo,
  type DeviceOptions,
  type Kernel,
} from '@isobit/ir';
import {
  chunksOf,
  decodeError,
  decodeFrame,
  encodeFrame,
  OBJECT_FIELDS,
  type RemoteBackend,
  type Reply,
  type Request,
} from '../protocol.ts';

/** An ordered line to the far side. */
export interface Channel {
  send(frame: ArrayBuffer): void;
  listen(onFrame: (frame: ArrayBuffer) => void, onClosed: (reason: string) => void): void;
  /** Whether the line keeps this process alive. */
  hold(held: boolean): void;
  close(): Promise<void>;
}

interface RemoteAllocation extends Allocation {
  readonly id: number;
}

interface Wait {
  readonly resolve: (info?: DeviceInfo) => void;
  readonly reject: (error: Error) => void;
  readonly into?: Uint32Array;
}

const idOf = (allocation: Allocation): number => (allocation as RemoteAllocation).id;

/** Opens a device on the far side of `channel`, which it then owns. */
export async function openRemoteDevice(
  channel: Channel,
  backend: RemoteBackend,
  options: DeviceOptions,
): Promise<Device> {
  const device = new RemoteDevice(channel);
  try {
    await device.open(backend, options);
  } catch (error) {
    await device.dispose();
    throw error;
  }
  return device;
}

class RemoteDevice implements Device {
  info!: DeviceInfo;
  readonly #channel: Channel;
  readonly #waits = new Map<number, Wait>();
  readonly #timers = new Map<number, (milliseconds: number[]) => void>();
  readonly #sent = new WeakMap<Kernel | Command, number>();
  readonly #forgotten = new FinalizationRegistry((id: number) =>
    this.#send({ kind: 'forget', id }),
  );
  #nextId = 0;
  #lost: DeviceLostError | undefined;

  constructor(channel: Channel) {
    this.#channel = channel;
    channel.listen(
      (frame) => this.#receive(...decodeFrame<Reply>(frame)),
      (reason) => this.#lose(reason),
    );
  }

  async open(backend: RemoteBackend, options: DeviceOptions): Promise<void> {
    this.info = (await this.#ask({ kind: 'open', id: this.#nextId++, backend, options }))!;
  }

  allocate(words: number): RemoteAllocation {
    const { bufferBytes } = this.info.limits;
    if (words * 4 > bufferBytes) {
      throw new LimitError(
        `a buffer of ${words * 4} bytes is larger than the device's limit of ${bufferBytes}`,
      );
    }
    const id = this.#nextId++;
    this.#send({ kind: 'allocate', id, words });
    return { id, words };
  }

  free(allocation: Allocation): void {
    this.#send({ kind: 'free', id: idOf(allocation) });
  }

  write(target: Allocation, offset: number, data: Uint32Array): void {
    for (const [at, chunk] of chunksOf(data)) {
      this.#send({ kind: 'write', target: idOf(target), offset: offset + at }, chunk);
    }
  }

  async read(source: Allocation, offset: number, words: number): Promise<Uint32Array> {
    const data = new Uint32Array(words);
    await this.#ask(
      { kind: 'read', id: this.#nextId++, source: idOf(source), offset, words },
      data,
    );
    return data;
  }

  submit(commands: readonly Command[], onTimed?: (milliseconds: number[]) => void): void {
    const words: number[] = [];
    for (const command of commands) {
      words.push(this.#share(command, 'command', () => this.#serialise(command)));
      if (command.kind === 'dispatch') words.push(...command.uniforms);
    }
    if (!onTimed || !this.info.features.includes('timestamps')) {
      return this.#send({ kind: 'submit' }, words);
    }
    const timer = this.#nextId++;
    this.#timers.set(timer, onTimed);
    this.#send({ kind: 'submit', timer }, words);
  }

  async finish(): Promise<void> {
    await this.#ask({ kind: 'finish', id: this.#nextId++ });
  }

  dispose(): Promise<void> {
    this.#lose('the device was disposed');
    return this.#channel.close();
  }

  /** The id of an object that is sent on first sight, and dropped there once it is garbage here. */
  #share(object: Kernel | Command, kind: 'kernel' | 'command', serialise: () => string): number {
    let id = this.#sent.get(object);
    if (id === undefined) {
      id = this.#nextId++;
      this.#send({ kind, id, text: serialise() });
      this.#sent.set(object, id);
      this.#forgotten.register(object, id);
    }
    return id;
  }

  #serialise(command: Command): string {
    return JSON.stringify(command, (field, value) => {
      if (field === 'kernel') return this.#share(value, 'kernel', () => serialiseKernel(value));
      if (field === 'uniforms') return value.length;
      return OBJECT_FIELDS.includes(field) && 'id' in value ? value.id : value;
    });
  }

  #send(request: Request, payload?: ArrayLike<number>): void {
    if (!this.#lost) this.#channel.send(encodeFrame(request, payload));
  }

  #ask(request: Request & { id: number }, into?: Uint32Array): Promise<DeviceInfo | undefined> {
    return new Promise((resolve, reject) => {
      if (this.#lost) return reject(this.#lost);
      this.#waits.set(request.id, { resolve, reject, into });
      this.#channel.hold(true);
      this.#send(request);
    });
  }

  #receive(reply: Reply, payload: Uint32Array): void {
    if (this.#lost) return;
    if (reply.kind === 'timed') {
      this.#timers.get(reply.id)!(reply.milliseconds);
      this.#timers.delete(reply.id);
      return;
    }
    const wait = this.#waits.get(reply.id)!;
    if (reply.kind === 'data') return wait.into!.set(payload, reply.offset);
    this.#waits.delete(reply.id);
    this.#channel.hold(this.#waits.size > 0);
    if (reply.kind === 'done') wait.resolve(reply.info);
    else wait.reject(decodeError(reply.error));
  }

  #lose(reason: string): void {
    this.#lost ??= new DeviceLostError(reason);
    for (const wait of this.#waits.values()) wait.reject(this.#lost);
    this.#waits.clear();
    this.#timers.clear();
  }
}
