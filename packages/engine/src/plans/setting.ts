import type { DeviceInfo, Feature, Hazard, Kernel, RaceSetting } from '@isobit/ir';
import type { InternalOptions } from '../options.ts';
import type { Plan } from '../runner.ts';
import type { Planner } from './launch.ts';

/** The device and the options that a plan is made for. */
export interface Setting {
  readonly info: DeviceInfo;
  readonly strategies: InternalOptions['strategies'];
  readonly dropsMessages?: boolean;
  /** Whether 64-bit types may stay as they are. */
  readonly hasWideTypes?: boolean;
  /** Settles floats, and the operations that the back end lacks. */
  lower(kernel: Kernel): Kernel;
}

export const has = ({ info }: Setting, ...features: Feature[]): boolean =>
  features.every((feature) => info.features.includes(feature));

export interface Lowerings {
  /** Takes the emits out of a kernel, and leaves the rest to `next`. */
  collectives?(kernel: Kernel, setting: Setting, next: Planner): Plan;
  /** Takes any kernel that has 64-bit types. */
  wide?(kernel: Kernel, setting: Setting): Plan;
  legaliser?: {
    /** Takes any kernel. */
    plan(kernel: Kernel, setting: Setting): Plan;
    racesAt(kernel: Kernel, setting: RaceSetting): Hazard[];
    hazardsOf(kernel: Kernel): Hazard[];
  };
}
