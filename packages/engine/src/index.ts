export {
  checkNames,
  extentOf,
  repeatsOf,
  packUniforms,
  type Arguments,
  type BuffersWith,
  type Count,
  type CountOnDevice,
  type NamesWith,
  type Results,
  type UniformNumbers,
  type UniformValue,
  type UntypedArguments,
} from './arguments.ts';
export { checkPlain, DeviceBuffer, disposeBuffers, type ReadOptions } from './buffer.ts';
export {
  arrayIn,
  elementsIn,
  scalarIn,
  wordsFrom,
  type HostArray,
  type HostData,
  type NativeHalves,
  type Pixels,
  type ScalarIn,
} from './host-arrays.ts';
export { probeBackends, type BackendReport, type Capabilities } from './capabilities.ts';
export { collectiveOperations } from './collectives/combine-records.ts';
export { mergeSort, mergeSortKeys, type KeyedWords } from './collectives/merge-sort.ts';
export { partitionPoint } from '@isobit/ir';
export { createEngine, engineOn, openDevice } from './create-engine.ts';
export { digest, type Digestible } from './digest.ts';
export { Engine, type EngineInfo, type Fallback, type KernelReport } from './engine.ts';
export * from './interop/index.ts';
export * from './textures/index.ts';
export {
  abortable,
  pause,
  type JobControls,
  type Progress,
  type WaitOptions,
} from './job-controls.ts';
export { BACKENDS, checkOptions, type EngineOptions, type InternalOptions } from './options.ts';
export type { CpuDetour, KernelProfile, Profile } from './profiler.ts';
export { Program } from './program.ts';
export { withRanges, type BufferRange } from './ranges.ts';
export { rehearse } from './rehearse.ts';
export type { Runner } from './runner.ts';
export { withRecovery, type Attempt, type Recovery, type RecoveryOptions } from './recovery.ts';
export { chooseStrategy, type Operation, type Strategy } from './strategy.ts';
export { seededRandom } from './host-random.ts';
export type { ChromeTrace, TraceEvent } from './timeline.ts';
export { translators, type Translations } from './translate.ts';
export * from './builder.ts';
export { withNarrowTypes } from './narrow/packer.ts';
export * from './narrow/types.ts';
export * from './wide/doubles.ts';
export * from './wide/types.ts';
export { plannerFor } from './plans/planner.ts';
export { collectGarbage } from '#platform';
export { precompile, usePrecompiled, type PrecompileOptions } from './precompiled/precompile.ts';
