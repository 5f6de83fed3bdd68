import { deviceName } from '../../device-name.ts';
import { comparePrecisions, map, nBody } from '../../workloads/precisions.ts';
import type { Gpu, Part } from '../rig.ts';

export const doubles =
  (backend: Gpu): Part =>
  async (rig) => {
    const engine = await rig.open(backend);
    const what = (name: string): string => `${name} in f64, ${deviceName(engine)}: time over f32's`;
    await comparePrecisions(rig.report, what('map'), map(engine, rig.size(4096, 1 << 24)));
    await comparePrecisions(rig.report, what('n-body'), nBody(engine, rig.size(64, 8192)), 50);
  };
