/** A lowering keeps values in buffers, so a dispatch that is within WebGPU's limits can pass a device's. */
import type { Engine } from '@isobit/engine';
import { LimitError, type TypedKernel } from '@isobit/ir';

/** No lowering keeps more than this for an invocation: all of a workgroup's memory, and its own. */
const MOST_BYTES_EACH = 64 << 10;

interface Sizes {
  /** The most invocations that are known to fit. */
  fits: number;
  detour?: TypedKernel;
}

const known = new WeakMap<Engine, WeakMap<TypedKernel, Sizes>>();

/** The kernel, or one that runs on the CPU if this dispatch of it is too large. */
export function fitting(
  engine: Engine,
  kernel: TypedKernel,
  count: readonly number[],
  args: Record<string, unknown>,
): TypedKernel {
  const invocations = count.reduce((a, b) => a * b);
  if (invocations * MOST_BYTES_EACH <= engine.info.limits.bufferBytes) return kernel;
  if (engine.info.features.includes('tasks')) return kernel;
  const kernels = known.get(engine) ?? new WeakMap<TypedKernel, Sizes>();
  const sizes = kernels.get(kernel) ?? { fits: 0 };
  known.set(engine, kernels.set(kernel, sizes));
  if (invocations <= sizes.fits) return kernel;
  try {
    // Recording takes the memory and runs nothing, so a failure leaves no work half done.
    engine.record(() => engine.run(kernel, count, args)).dispose();
    sizes.fits = invocations;
    return kernel;
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    return (sizes.detour ??= { ...kernel, detour: error.message });
  }
}
