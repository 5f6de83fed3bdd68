import {
  buffersOf,
  DeviceError,
  inout,
  input,
  kernel,
  lower,
  output,
  range,
  select,
  u32,
  u32x4,
  uniform,
  variable,
  variants,
  type Allocation,
  type Binding,
  type Command,
  type Device,
  type DeviceInfo,
  type DispatchCommand,
  type Kernel,
  type Readable,
  type Value,
} from '@isobit/ir';
import { flagByOutputs, flagByStore } from './flag-truncation.ts';
import { mostIterations } from './loop-cap.ts';

/** Up to four invocations share a fragment's budget, and a back end has short loops of its own. */
const SAFE_SHARE = 1 / 8;
/** How many flags one invocation merges. */
const RUN = 1024;

function anyInRun(flags: Readable<'u32'>, run: Value<'u32'>): Value<'u32'> {
  const merged = variable(u32x4(0));
  range(0, RUN, (k) => merged.set(merged.or(flags.vectorAt(run.mul(RUN).add(k), 4))), {
    step: 4,
  });
  return merged.x.or(merged.y).or(merged.z).or(merged.w);
}

const mergeFlags = /* @__PURE__ */ variants(() =>
  kernel('mergeFlags', { flags: input(u32), merged: output(u32) }, ({ flags }, i) => ({
    merged: anyInRun(flags, i),
  })),
);

const noteFlags = /* @__PURE__ */ variants(() =>
  kernel(
    'noteFlags',
    { mark: uniform(u32), flags: input(u32), status: inout(u32) },
    ({ mark, flags, status }, i) => ({
      status: select(anyInRun(flags, i).ne(0), mark, status.get()),
    }),
  ),
);

/** The same device, except that reads reject once its driver has cut a kernel's loops short. */
export function watchLoops(device: Device, cap: number): Device {
  return new LoopWatch(device, cap);
}

interface Watched {
  readonly kernel: Kernel;
  /** What the status word becomes: the kernel's place among the names, from 1. */
  readonly mark: number;
}

class LoopWatch implements Device {
  readonly info: DeviceInfo;
  readonly shared: object | undefined;
  readonly #device: Device;
  readonly #cap: number;
  readonly #hasStores: boolean;
  readonly #status: Binding;
  readonly #names: string[] = [];
  readonly #watched = new WeakMap<Kernel, Watched | undefined>();
  readonly #lowered = new Map<Kernel, Kernel>();
  readonly #commands = new WeakMap<Command, Command>();
  /** Flags are merged straight after each dispatch, so all dispatches share these. */
  readonly #scratch: Allocation[] = [];
  readonly #outgrown: Allocation[] = [];
  #isUnchecked = false;
  #checked: Promise<unknown> = Promise.resolve();

  constructor(device: Device, cap: number) {
    this.info = device.info;
    this.shared = device.shared;
    this.#device = device;
    this.#cap = cap;
    this.#hasStores = device.info.features.includes('stores');
    this.#status = { allocation: device.allocate(1), length: 1 };
    device.write(this.#status.allocation, 0, Uint32Array.of(0));
  }

  allocate(words: number): Allocation {
    return this.#device.allocate(words);
  }

  free(allocation: Allocation): void {
    this.#device.free(allocation);
  }

  write(target: Allocation, offset: number, data: Uint32Array): void {
    this.#device.write(target, offset, data);
  }

  async read(source: Allocation, offset: number, words: number): Promise<Uint32Array> {
    return (await Promise.all([this.#device.read(source, offset, words), this.#check()]))[0];
  }

  submit(commands: readonly Command[], onTimed?: (milliseconds: number[]) => void): void {
    const groups = commands.map((command) =>
      command.kind === 'dispatch' ? this.#expand(command) : [command],
    );
    const regroup = (times: number[]): void => {
      const left = times.toReversed();
      onTimed!(groups.map((group) => group.reduce((total) => total + left.pop()!, 0)));
    };
    this.#device.submit(groups.flat(), onTimed && regroup);
    for (const allocation of this.#outgrown.splice(0)) this.#device.free(allocation);
  }

  async finish(): Promise<void> {
    await Promise.all([this.#check(), this.#device.finish()]);
  }

  dispose(): Promise<void> {
    return this.#device.dispose();
  }

  #check(): Promise<unknown> {
    if (!this.#isUnchecked) return this.#checked;
    this.#isUnchecked = false;
    const latest = this.#device.read(this.#status.allocation, 0, 1).then(([mark]) => {
      if (mark === 0) return;
      throw new DeviceError(
        `kernel "${this.#names[mark - 1]}" was cut short: ${this.info.adapter} stops a shader's loops after ${this.#cap} iterations in all. Give each invocation less work, or use another back end`,
      );
    });
    return (this.#checked = latest);
  }

  #watch(source: Kernel): Watched | undefined {
    if (!this.#watched.has(source) && mostIterations(source.body) > this.#cap * SAFE_SHARE) {
      const mark = this.#names.indexOf(source.name) + 1 || this.#names.push(source.name);
      this.#watched.set(source, {
        mark,
        kernel: this.#hasStores ? flagByStore(source, mark) : flagByOutputs(source),
      });
    }
    if (!this.#watched.has(source)) this.#watched.set(source, undefined);
    return this.#watched.get(source);
  }

  #expand(command: DispatchCommand): Command[] {
    const watched = this.#watch(command.kernel);
    if (!watched) return [command];
    this.#isUnchecked = true;
    if (!this.#hasStores) return this.#withFlagOutputs(command, watched);
    if (!this.#commands.has(command))
      this.#commands.set(command, {
        ...command,
        kernel: watched.kernel,
        buffers: [...command.buffers, this.#status],
      });
    return [this.#commands.get(command)!];
  }

  #withFlagOutputs(command: DispatchCommand, { kernel: flagging, mark }: Watched): Command[] {
    const { count, buffers } = command;
    const most = typeof count === 'number' ? count : count.max;
    // The first two scratch buffers take turns at holding merged flags.
    const flags = buffersOf(flagging)
      .slice(buffers.length)
      .map((memory, k) => this.#scratchOf(2 + k, most * ('slot' in memory ? memory.slot : 1)));
    const clears = (typeof count === 'number' ? [] : flags).map(
      ({ allocation, length }): Command => ({
        kind: 'fill',
        target: allocation,
        offset: 0,
        words: length,
        value: 0,
      }),
    );
    return [
      ...clears,
      { ...command, kernel: flagging, buffers: [...buffers, ...flags] },
      ...flags.flatMap((some) => this.#merge(some, mark, 0)),
    ];
  }

  #merge(flags: Binding, mark: number, level: number): Command[] {
    if (flags.length <= RUN) return [this.#dispatchOf(noteFlags(), flags, this.#status, [mark])];
    const merged = this.#scratchOf(level % 2, Math.ceil(flags.length / RUN));
    return [
      this.#dispatchOf(mergeFlags(), flags, merged, []),
      ...this.#merge(merged, mark, level + 1),
    ];
  }

  #dispatchOf(source: Kernel, flags: Binding, target: Binding, uniforms: number[]): Command {
    if (!this.#lowered.has(source)) this.#lowered.set(source, lower(source, this.info.target));
    return {
      kind: 'dispatch',
      kernel: this.#lowered.get(source)!,
      count: target.length,
      buffers: [flags, target],
      uniforms: Uint32Array.from(uniforms),
    };
  }

  #scratchOf(position: number, length: number): Binding {
    const held = this.#scratch[position];
    if (!held || held.words < length) {
      if (held) this.#outgrown.push(held);
      this.#scratch[position] = this.#device.allocate(Math.max(length, 1));
    }
    return { allocation: this.#scratch[position], length };
  }
}
