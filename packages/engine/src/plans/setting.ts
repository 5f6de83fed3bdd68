import type {
  BufferMemory,
  DeviceInfo,
  Feature,
  Hazard,
  HostBuffer,
  Kernel,
  lower,
  LowerOptions,
  NarrowScalar,
  RaceSetting,
} from '@isobit/ir';
import type { DeviceBuffer, Lease } from '../buffer.ts';
import type { InternalOptions } from '../options.ts';
import type { Plan, Runner } from '../runner.ts';
import type { Planner } from './launch.ts';

/** The device and the options that a plan is made for. */
export interface Setting {
  readonly info: DeviceInfo;
  readonly floats: LowerOptions;
  readonly strategies: InternalOptions['strategies'];
  readonly dropsMessages?: boolean;
  /** Whether 64-bit types may stay as they are. */
  readonly hasWideTypes?: boolean;
  readonly loopCap?: number;
  /** Settles floats, and the operations that the back end lacks. */
  lower(kernel: Kernel): Kernel;
}

export const has = ({ info }: Setting, ...features: Feature[]): boolean =>
  features.every((feature) => info.features.includes(feature));

/** The engine's part in the narrow types. Offsets and sizes are in words, and have fractions. */
export interface Packer {
  /** Unpacks a kernel's buffers, and leaves the rest to `planner`. */
  plan(kernel: Kernel, setting: Setting, planner: Planner): Plan;
  check(
    kernel: Kernel,
    memory: BufferMemory,
    host: HostBuffer,
    given: DeviceBuffer,
    invocations: number,
  ): DeviceBuffer;
  /** The buffer as its plan takes it. */
  view(
    runner: Runner,
    kernel: Kernel,
    memory: BufferMemory,
    host: HostBuffer,
    buffer: DeviceBuffer,
  ): DeviceBuffer;
  copyLanes(
    runner: Runner,
    source: Lease,
    from: number,
    target: Lease,
    to: number,
    size: number,
  ): void;
  fillLanes(
    runner: Runner,
    target: Lease,
    offset: number,
    size: number,
    scalar: NarrowScalar,
    bits: number,
  ): void;
  writeLanes(runner: Runner, target: Lease, offset: number, size: number, words: Uint32Array): void;
}

/** Each gives nothing if no code is ready. The function that it takes does the work that it spares. */
export interface Precompiled {
  lowered(kernel: Kernel, options: LowerOptions, lower: () => Kernel): Kernel | undefined;
  plan(kernel: Kernel, setting: Setting, planAnew: () => Plan): Plan | undefined;
  /** Whether it is one of ours, which was checked when it was compiled. */
  isUntraced(kernel: Kernel): boolean;
}

export interface Lowerings {
  precompiled?: Precompiled;
  /** Takes any target. */
  lower?: typeof lower;
  packer?: Packer;
  /** Takes the emits out of a kernel, and leaves the rest to `next`. */
  collectives?(kernel: Kernel, setting: Setting, next: Planner): Plan;
  /** Takes any kernel that has 64-bit types. */
  wide?(kernel: Kernel, setting: Setting): Plan;
  legaliser?: {
    /** Takes any kernel. */
    plan(kernel: Kernel, setting: Setting): Plan;
    racesAt(kernel: Kernel, setting: RaceSetting): Hazard[];
    hazardsOf(kernel: Kernel): Hazard[];
    hasDisjointStores(kernel: Kernel): boolean;
    withStorageAsSlots(kernel: Kernel): Kernel;
  };
}
