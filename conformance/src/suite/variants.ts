import type { DeviceInfo, DeviceOptions, Feature } from '@isobit/ir';

/** A way to set up a device that must not change any result. */
export interface Variant {
  readonly name: string;
  readonly options: DeviceOptions;
}

const STRATEGY_FEATURES: readonly Feature[] = [
  'stores',
  'atomics',
  'workgroups',
  'subgroups',
  'tasks',
  'scatter',
];

/** Buffers of a few thousand words then span bindings, layers and rows of a dispatch. */
const LOWERED: DeviceOptions = {
  limits: { bindingBytes: 65536, gridSide: 64, outputs: 2, workgroupSize: 128 },
  workgroupSize: 32,
};

/** The variants that would make a difference to this device. */
export function variantsFor({ features }: DeviceInfo): Variant[] {
  const masked = (name: string, without: readonly Feature[]): Variant[] =>
    without.some((feature) => features.includes(feature)) ? [{ name, options: { without } }] : [];
  const threads = features.includes('tasks') ? [1, 3] : [];
  return [
    ...masked('without subgroups', ['subgroups']),
    ...masked('without tasks', ['tasks']),
    ...masked('without any feature', STRATEGY_FEATURES),
    ...threads.map((count) => ({ name: `threads: ${count}`, options: { threads: count } })),
    { name: 'low limits, workgroups of 32', options: LOWERED },
  ];
}
