/**
 * What any `Device` must do. Run the list once as it is, and once on a device that was created
 * with `LOWERED_LIMITS`.
 *
 *     test.for(deviceCasesFor(device))('$name', ({ run }) => run());
 */
import type { Device } from '@isobit/ir';
import { dispatchCases } from './dispatches.ts';
import { Rig } from './harness.ts';
import { transferCases } from './transfers.ts';

export { LOWERED_LIMITS } from './harness.ts';

/** The cases that the device has the features for. Each rejects if it fails. */
export function deviceCasesFor(device: Device): { name: string; run: () => Promise<void> }[] {
  return [...transferCases, ...dispatchCases]
    .filter(({ needs = [] }) => needs.every((feature) => device.info.features.includes(feature)))
    .map(({ name, run }) => ({
      name,
      async run() {
        const rig = new Rig(device);
        try {
          await run(rig);
        } finally {
          rig.release();
        }
      },
    }));
}
