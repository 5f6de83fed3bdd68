import { mostEmits } from '../analysis/emits.ts';
import { validateForm } from '../analysis/validate-form.ts';
import { checkOptionNames } from '../check-options.ts';
import { floatRemainder } from '../maths/remainder.ts';
import { narrow, type Loaded } from '../narrow-types.ts';
import type { Block, Kernel, Memory } from '../nodes.ts';
import { traceChecked } from './checked-trace.ts';
import { CompoundOutput } from './compound-memory.ts';
import type { Compound } from './compound.ts';
import { invocationIndex } from './invocation.ts';
import { userLocation } from './location.ts';
import { OutputSlot } from './memory.ts';
import { UNCOUNTED_EMITS, type Parameter } from './parameters.ts';
import { fail } from './trace.ts';
import { methods, Value, type Like } from './value.ts';

methods.floatRemainder = floatRemainder;

export type Signature = Record<string, Parameter>;

/** What a kernel's body gets for its parameters. */
export type Handles<P extends Signature> = { [K in keyof P]: ReturnType<P[K]['declare']> };

export type SlotValues<P extends Signature> = {
  [K in keyof P as P[K]['role'] extends 'output' | 'inout' ? K : never]?: P[K] extends {
    compound: Compound<unknown, infer S>;
  }
    ? S
    : P[K] extends { clamps: true }
      ? Value | number
      : Like<P[K]['type']> | Like<Loaded<P[K]['type']>>;
};

/** A kernel whose parameters the type checker knows. */
export interface TypedKernel<P extends Signature = Signature> extends Kernel {
  /** Exists for the type checker alone. */
  readonly signature?: P;
}

export interface KernelOptions {
  /** Runs in whole workgroups of this size. Workgroup memory and barriers need it. */
  readonly workgroupSize?: number;
  /**
   * Declares that no float in the body is ever subnormal, infinite or NaN, which spares a GPU the
   * code for them. `checkKernel` finds any that is.
   */
  readonly normalFloats?: boolean;
  /**
   * Declares that any order of the invocations, and any size of subgroup, gives the same result. The
   * kernel then keeps a device's own atomics and subgroups, which are faster than ordered ones.
   */
  readonly anyOrder?: boolean;
}

/**
 * Builds a kernel by running `body` once. The body gets the parameters and the invocation's index,
 * and may return values for its outputs by name.
 */
export function kernel<P extends Signature>(
  name: string,
  parameters: P,
  body: (parameters: Handles<P>, index: Value<'u32'>) => SlotValues<P> | void,
  options: KernelOptions = {},
): TypedKernel<P> {
  checkOptionNames('kernel', options, ['workgroupSize', 'normalFloats', 'anyOrder']);
  const { trace, body: statements } = traceChecked(name, body, (trace) => {
    const entries = Object.entries(parameters).map(([key, parameter]) => {
      if (!parameter?.declare) fail(`"${key}" needs a role, such as input(f32) or uniform(f32)`);
      return [key, parameter.declare(key)];
    });
    const handles = Object.fromEntries(entries) as Handles<P>;
    const returned = body(handles, invocationIndex());
    const set = (outputs: unknown): void => setReturnedSlots(handles, outputs as object);
    if (trace.language) trace.language.setOutputs(returned, set);
    else set(returned);
    return [];
  });
  const memories = trace.memories.map((memory) => withEmitsCounted(memory, statements));
  const { uniforms, host } = trace;
  const written = {
    name,
    uniforms,
    memories,
    body: statements,
    ...((host.textures || host.composites.length + host.buffers.length > 0) && { host }),
    ...options,
  };
  const built = narrow.widen?.(written) ?? written;
  validateForm(built, userLocation);
  trace.checkBarriers?.(built, userLocation);
  return built;
}

function setReturnedSlots(handles: Record<string, unknown>, returned: object | void): void {
  if (returned instanceof Promise) fail('the body cannot be async');
  if (returned instanceof Value) fail('return outputs by name, as in { out: value }');
  for (const [name, value] of Object.entries(returned ?? {})) {
    const slot = handles[name];
    if (!(slot instanceof OutputSlot || slot instanceof CompoundOutput))
      fail(`the body returns "${name}", which is not an output`);
    slot.set(value);
  }
}

function withEmitsCounted(memory: Memory, body: Block): Memory {
  if (!('emits' in memory) || memory.emits !== UNCOUNTED_EMITS) return memory;
  return { ...memory, emits: Math.max(mostEmits(body, memory.name), 1) };
}
