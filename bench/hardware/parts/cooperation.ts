import type { DeviceBuffer } from '@isobit/engine';
import { deepStrictEqual } from 'node:assert';
import { deviceName } from '../../device-name.ts';
import { append, tiledMatmul, workgroupScan } from '../../workloads/cooperating.ts';
import type { Gpu, Part } from '../rig.ts';

/** An append leaves the end of its buffer as it was. */
const startOf = (buffer: DeviceBuffer): Promise<Uint32Array> => buffer.as('u32').read(0, 4096);

/** Shaders with barriers and ordered atomics, which WebGPU runs nearly as written and WebGL2 lowers. */
export const barriersAndAtomics =
  (backend: Gpu): Part =>
  async (rig) => {
    const engine = await rig.open(backend);
    const words = rig.size(1 << 14, 1 << 22);
    const appending = append(engine, words);
    const jobs = {
      'tiled matmul': tiledMatmul(engine, rig.size(32, 8192)),
      'workgroup scan': workgroupScan(engine, words),
      append: appending,
    };
    const goal = backend === 'webgl2' ? { atMost: 3 } : {};
    for (const [name, ways] of Object.entries(jobs)) {
      deepStrictEqual(await startOf(ways.shader()), await startOf(ways.portable()), name);
      const [shader, portable] = await rig.race([
        rig.queued(engine, 'shader', ways.shader),
        rig.queued(engine, 'portable', ways.portable),
      ]);
      const what = `${name}, ${deviceName(engine)}: time over the best kernels`;
      rig.report.speedUp(what, portable, shader, goal);
    }
    if (backend !== 'webgpu') return;
    const [ordered, native] = await rig.race([
      rig.queued(engine, 'ordered', appending.shader),
      rig.queued(engine, 'native', appending.unordered),
    ]);
    const what = `ordered append, ${deviceName(engine)}: time over the native one`;
    rig.report.speedUp(what, native, ordered, { atMost: 3 });
  };
