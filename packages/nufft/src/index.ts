export type { AccuracyOptions, PlanOptions } from './accuracy.ts';
export type { Batched, BatchOptions } from './batch.ts';
export type { ModeOrder } from './modes.ts';
export type { Convergence } from './mri/conjugate-gradients.ts';
export { densityCompensation, type DensityOptions, type Trajectory } from './mri/density.ts';
export {
  reconstruct,
  type Reconstruction,
  type ReconstructOptions,
  type ReconstructProgress,
} from './mri/reconstruct.ts';
export type { Scan } from './mri/scan.ts';
export { estimateSensitivities, type SensitivityOptions } from './mri/sensitivities.ts';
export { planToeplitz, type ToeplitzOperator } from './mri/toeplitz.ts';
export { nufft } from './nufft.ts';
export type { Sign } from './periodic.ts';
export { planNufft, type NufftOptions, type NufftPlan, type NufftProblem } from './plan.ts';
export { UNITS, type HostCoordinates, type Points, type Units } from './points.ts';
export type { Precision } from './precision.ts';
export type { Coordinates } from './spread/fold.ts';
export { nufftOperations } from './spread/gridder.ts';
export { planSpreader, type Spreader, type SpreaderProblem } from './spreader.ts';
export { unitCircle } from './turns.ts';
export type { Upsampling } from './window.ts';
export type { ComplexBuffer } from './complex.ts';
