import { JOBS } from '../workloads/jobs.ts';
import { besideCopy } from './parts/bandwidth.ts';
import { besideHandWritten, openingByHand, openingIsobit } from './parts/by-hand.ts';
import { barriersAndAtomics } from './parts/cooperation.ts';
import { besideCupy } from './parts/cupy.ts';
import { doubles } from './parts/doubles.ts';
import { fftStrategies } from './parts/fft.ts';
import { job } from './parts/jobs.ts';
import { besideNativeApi } from './parts/webgpu-api.ts';
import type { Gpu, Part } from './rig.ts';

const jobsOn = (backend: Gpu): Record<string, Part> =>
  Object.fromEntries(
    Object.keys(JOBS).map((name) => [`${name} on ${backend}`, job(name, backend)]),
  );

/** The quickest and most telling first, in case time runs out. */
export const PARTS: Record<string, Part> = {
  bandwidth: besideCopy,
  'by hand': besideHandWritten,
  'opening isobit': openingIsobit,
  'opening by hand': openingByHand,
  fft: fftStrategies,
  'cooperation on webgpu': barriersAndAtomics('webgpu'),
  'doubles on webgpu': doubles('webgpu'),
  'webgpu api': besideNativeApi,
  cupy: besideCupy,
  ...jobsOn('webgpu'),
  'cooperation on webgl2': barriersAndAtomics('webgl2'),
  'doubles on webgl2': doubles('webgl2'),
  ...jobsOn('webgl2'),
};
