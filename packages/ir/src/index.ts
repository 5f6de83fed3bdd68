export type { Site } from './analysis/sites.ts';
export * from './analysis/uniformity.ts';
export * from './analysis/contention.ts';
export * from './analysis/emits.ts';
export { greatestDivisor } from './analysis/polynomial.ts';
export { inputsReadInPlace, isMap } from './analysis/maps.ts';
export * from './analysis/lanes.ts';
export * from './analysis/marking.ts';
export * from './analysis/needs.ts';
export * from './analysis/phases.ts';
export * from './analysis/positions.ts';
export * from './analysis/validate.ts';
export * from './analysis/work.ts';
export * from './best-fit.ts';
export * from './bits.ts';
export type * from './bridge.ts';
export * from './builder/arrays.ts';
export {
  array,
  type ArrayType,
  type Constructible,
  assemble,
  compoundOf,
  isCompound,
  matrix,
  packedTypeOf,
  struct,
  type Compound,
  type HostNumber,
  type MatrixType,
  type Member,
  type Struct,
  type ViewsOf,
} from './builder/compound.ts';
export type * from './builder/compound-memory.ts';
export * from './builder/barrier.ts';
export * from './builder/constructors.ts';
export * from './builder/control.ts';
export { FixedArray, mapValues } from './builder/fixed-array.ts';
export * from './builder/debug.ts';
export * from './builder/function.ts';
export * from './builder/grid.ts';
export * from './builder/invocation.ts';
export * from './builder/kernel.ts';
export * from './builder/locate.ts';
export * from './builder/matrix.ts';
export * from './builder/memory.ts';
export * from './builder/parameters.ts';
export * from './builder/textures.ts';
export * from './builder/trace.ts';
export * from './builder/value.ts';
export * from './builder/variants.ts';
export * from './check-options.ts';
export * from './device.ts';
export * from './errors.ts';
export * from './hazards.ts';
export * from './host-interface.ts';
export * from './interpreter/checked.ts';
export { DOUBLE_SUM_GUARD_BITS } from './interpreter/float-emits.ts';
export * from './interpreter/interpret.ts';
export { Invocation, type Surroundings } from './interpreter/invocation.ts';
export * from './interpreter/reference-device.ts';
export * from './legalise/atomic-memory.ts';
export * from './legalise/claims.ts';
export * from './legalise/counted-emits.ts';
export * from './legalise/counters.ts';
export * from './legalise/derive.ts';
export * from './legalise/disjoint-stores.ts';
export * from './legalise/drive.ts';
export * from './legalise/events.ts';
export * from './legalise/invocation-ids.ts';
export * from './legalise/jam.ts';
export * from './legalise/open-emits.ts';
export * from './legalise/passes.ts';
export * from './legalise/prepare.ts';
export * from './legalise/slice.ts';
export { withUnwrittenAsInputs } from './legalise/slots.ts';
export * from './legalise/stores.ts';
export * from './legalise/subgroups.ts';
export * from './legalise/transactions.ts';
export * from './maths/search.ts';
export * from './maths/index.ts';
export { supportDoubleMaths } from './maths/doubles/index.ts';
export { raised } from './maths/subnormals.ts';
export * from './legalise/messages.ts';
export * from './messages.ts';
export * from './narrow/index.ts';
export * from './narrow-types.ts';
export * from './nodes.ts';
export * from './ops.ts';
export * from './passes/barrier-fission.ts';
export * from './passes/bounds/comparisons.ts';
export * from './passes/bounds/eliminate-checks.ts';
export { reachOf } from './passes/bounds/limits.ts';
export * from './passes/coarsen.ts';
export * from './passes/code-motion.ts';
export * from './passes/converge.ts';
export * from './passes/dead-code.ts';
export * from './passes/exits.ts';
export * from './passes/forward-variables.ts';
export * from './passes/inline.ts';
export * from './passes/invocation-loops.ts';
export { labelJumps } from './passes/label-jumps.ts';
export * from './passes/scalar-replacement.ts';
export * from './passes/shader-tuning.ts';
export * from './passes/tuning-hook.ts';
export * from './passes/unroll.ts';
export * from './passes/vectorise.ts';
export * from './passes/fuse.ts';
export * from './passes/lower.ts';
export { lowerIeee, type LowerOptions } from './passes/lower-ieee.ts';
export * from './passes/own-slots.ts';
export * from './passes/rewrite.ts';
export * from './passes/simplify.ts';
export * from './serialise.ts';
export * from './shapes.ts';
export * from './text/literals.ts';
export * from './text/names.ts';
export * from './text/print-block.ts';
export * from './textures/index.ts';
export * from './types.ts';
export * from './walk.ts';
export * from './wide/atomics.ts';
export * from './wide/constructors.ts';
export * from './wide/evaluate.ts';
export * from './wide/to-words.ts';
