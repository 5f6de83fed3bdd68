import {
  buffersOf,
  KernelError,
  needsOf,
  simplify,
  slotWordsOf,
  type Kernel,
  type Limits,
  type Memory,
  type SlotMemory,
} from '@isobit/ir';
import { layoutFor } from '../layout.ts';
import { coverShader } from './library.ts';
import { ANY_FIT, printPass, type GlslPass } from './pass.ts';

export interface Glsl {
  /** The vertex shader of every pass. */
  readonly vertex: string;
  readonly passes: readonly GlslPass[];
}

/** What every WebGL2 context allows, less the one sampler that a pass keeps for itself. */
const LEAST = { bindings: 15, outputs: 4 };

/** Writes a portable kernel, already lowered for `GLSL_TARGET`, as GLSL ES 3.00. */
export function toGlsl(
  kernel: Kernel,
  limits: Partial<Limits> = {},
  fit = ANY_FIT,
  layout = layoutFor(limits),
): Glsl {
  requirePortable(kernel);
  const groups = groupOutputs(kernel, limits.outputs ?? LEAST.outputs);
  const samplers = Math.max(limits.bindings ?? LEAST.bindings, 1);
  // The fit speaks of the whole kernel's loads, which pruning may rewrite.
  const passes = groups.map((outputs) =>
    groups.length > 1
      ? printPass(prunedTo(outputs, kernel), outputs, layout, samplers, { ...fit, fitting: [] })
      : printPass(kernel, outputs, layout, samplers, fit),
  );
  return { vertex: coverShader(layout), passes };
}

function requirePortable(kernel: Kernel): void {
  const [need] = needsOf(kernel);
  if (need) throw new KernelError(kernel.name, `WebGL2 cannot run ${need.construct}`, need.at);
  const collective = buffersOf(kernel).find(({ access }) => access === 'collective');
  if (!collective) return;
  throw new KernelError(kernel.name, `the collective "${collective.name}" must be lowered first`);
}

/** Outputs can share a pass when the same invocations own the same texel of each. */
function groupOutputs(kernel: Kernel, most: number): SlotMemory[][] {
  const groups: SlotMemory[][] = [];
  for (const memory of buffersOf(kernel)) {
    if (!('slot' in memory)) continue;
    const open = groups.find(
      (group) => group.length < most && slotWordsOf(group[0]) === slotWordsOf(memory),
    );
    if (open) open.push(memory);
    else groups.push([memory]);
  }
  return groups;
}

/** To a pass, the slots that it does not write are local arrays, which matter only if they are read. */
function prunedTo(outputs: readonly SlotMemory[], kernel: Kernel): Kernel {
  const memories = kernel.memories.map((memory): Memory => {
    if (!('slot' in memory) || outputs.includes(memory)) return memory;
    const { name, type, stride, slot } = memory;
    return { space: 'local', name, type, stride, length: slot };
  });
  return { ...kernel, body: simplify({ ...kernel, memories }).body };
}
