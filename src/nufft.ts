export {
  nufft,
  planNufft,
  planSpreader,
  type AccuracyOptions,
  type BatchOptions,
  type Coordinates,
  type NufftOptions,
  type NufftPlan,
  type NufftProblem,
  type Spreader,
  type SpreaderProblem,
} from '@isobit/nufft';
export {
  densityCompensation,
  planToeplitz,
  reconstruct,
  type DensityOptions,
  type ReconstructOptions,
  type Scan,
  type ToeplitzOperator,
  type Trajectory,
} from '@isobit/nufft';
