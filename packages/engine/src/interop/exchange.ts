/** What the import and export of buffers and of textures have in common. */
import {
  bytesOf,
  InputError,
  isNarrow,
  wordsOf,
  type Bridge,
  type Elements,
  type ExchangeCommand,
  type NumericType,
} from '@isobit/ir';
import { WebGl2Bridge } from '@isobit/webgl2/bridge';
import { WebGpuBridge } from '@isobit/webgpu/bridge';
import { checkPlain, DeviceBuffer } from '../buffer.ts';
import { Engine } from '../engine.ts';
import { movableExchange } from '../rebind.ts';

export interface ImportOptions<T extends NumericType> {
  /** In elements. The default is the length of `out`, or else all that there are. */
  readonly length?: number;
  /** Takes the elements, from its start, in place of a new buffer. */
  readonly out?: DeviceBuffer<T>;
}

type Copier = (elements: Elements) => ExchangeCommand;

const bridges = new WeakMap<object, Bridge>();

export function bridgeOf(engine: Engine): Bridge {
  if (!(engine instanceof Engine)) throw new InputError('the first argument must be an engine');
  const shared = engine.queue.shared();
  const { backend } = engine.info;
  if (!shared) {
    throw new InputError(
      `this ${backend} engine shares no device with you: make one with createEngine({ device }) or createEngine({ context }), or use read() and write()`,
    );
  }
  if (!bridges.has(shared))
    bridges.set(shared, new (backend === 'webgpu' ? WebGpuBridge : WebGl2Bridge)(shared));
  return bridges.get(shared)!;
}

export function checkOptionNames(options: object, names: readonly string[]): void {
  const expected = `the options are ${names.join(', ')}`;
  if (Object.prototype.toString.call(options) !== '[object Object]' || 'lease' in options)
    throw new InputError(`expected options, such as { out }: ${expected}`);
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown) throw new InputError(`there is no option "${unknown}": ${expected}`);
}

export function checkWhole(name: string, value: number, least: number): void {
  if (Number.isInteger(value) && value >= least) return;
  throw new InputError(`${name} must be a whole number of at least ${least}, not ${value}`);
}

export function checkOwn(engine: Engine, buffer: DeviceBuffer, what: string): void {
  if (!(buffer instanceof DeviceBuffer))
    throw new InputError(`${what} must be a buffer of the engine's`);
  engine.queue.use(buffer.lease, what);
}

/** Queues a copy to or from the first `length` elements of a buffer that has been checked. */
export function exchange(engine: Engine, ours: DeviceBuffer, length: number, copier: Copier): void {
  if (length === 0) return;
  const allocation = engine.queue.use(ours.lease, 'the buffer');
  const { type } = ours;
  const bytes = length * bytesOf(type);
  if (bytes % 4 !== 0)
    throw new InputError(
      `a device copies 4 bytes at a time, and ${length} of ${type} take ${bytes}`,
    );
  const elements = isNarrow(type)
    ? { length: bytes / 4, lanes: 1 }
    : { length, lanes: wordsOf(type) };
  engine.queue.pushNow(
    movableExchange(allocation, (at) => copier({ ...elements, allocation: at })),
  );
}

/** Imports from something that holds `available` elements. */
export function importElements<T extends NumericType>(
  engine: Engine,
  type: T,
  available: number,
  { out, length = out?.length ?? available }: ImportOptions<T>,
  copier: Copier,
): DeviceBuffer<T> {
  if (out !== undefined) checkOwn(engine, out, 'out');
  checkPlain('out', out);
  checkWhole('length', length, 0);
  if (length > available)
    throw new InputError(`the source holds ${available} elements of ${type}, not ${length}`);
  if (out && (out.type !== type || out.length < length)) {
    throw new InputError(
      `out must hold ${length} elements of ${type}, not ${out.length} of ${out.type}`,
    );
  }
  return engine.scope(() => {
    const target = out ?? engine.scratch(type, length);
    exchange(engine, target, length, copier);
    return target;
  });
}
