import type { Feature } from '../device.ts';
import type { Kernel } from '../nodes.ts';
import { isWide } from '../types.ts';
import { isOnWide, routinesIn, someStatement, statementsIn } from '../walk.ts';

export interface Need {
  readonly feature: Feature;
  /** The first thing in the kernel that needs it. */
  readonly construct: string;
  readonly at?: string;
}

/** The features that a kernel uses, which are lowered where a device lacks them. */
export function needsOf(kernel: Kernel): Need[] {
  const needs = new Map<Feature, Need>();
  const need = (feature: Feature, construct: string, at?: string): void => {
    if (!needs.has(feature)) needs.set(feature, { feature, construct, at });
  };
  const statements = statementsIn(kernel.body);
  const firstUse = (memory: string): string | undefined =>
    statements.find((each) => each.kind === 'store' && each.memory === memory)?.at;
  for (const statement of statements) {
    if (statement.kind === 'barrier') need('workgroups', 'a barrier', statement.at);
    if (statement.kind !== 'let') continue;
    const { expression, at } = statement;
    if (expression.kind === 'atomic') need('atomics', `an atomic ${expression.op}`, at);
    if (expression.kind === 'subgroup') need('subgroups', `a subgroup ${expression.op}`, at);
    if (expression.kind === 'builtin' && expression.builtin.startsWith('subgroup')) {
      need('subgroups', expression.builtin, at);
    }
  }
  for (const memory of kernel.memories) {
    if (memory.space === 'buffer' && memory.access === 'storage') {
      const construct = `the storage buffer "${memory.name}"`;
      need('stores', construct, firstUse(memory.name));
    }
  }
  for (const { space, name } of kernel.memories) {
    const at = space === 'workgroup' ? firstUse(name) : undefined;
    if (at) need('workgroups', `the workgroup memory "${name}"`, at);
  }
  if (kernel.workgroupSize !== undefined) need('workgroups', 'a workgroup size');
  return [...needs.values()];
}

/** Whether a kernel has a 64-bit type anywhere. */
export const usesWide = (kernel: Kernel): boolean =>
  [...kernel.uniforms, ...kernel.memories].some(({ type }) => isWide(type)) ||
  [kernel, ...routinesIn(kernel.body)].some(({ body }) => someStatement(body, isOnWide));

const VOTE_BYTES = 32;

/** Bytes of workgroup memory that a kernel declares. WebGPU rounds each array up to 16. */
export function workgroupBytesOf(kernel: Kernel): number {
  const arrays = kernel.memories.flatMap((memory) => (memory.space === 'workgroup' ? memory : []));
  const votes = someStatement(kernel.body, (s) => s.kind === 'let' && s.expression.kind === 'vote');
  return arrays.reduce(
    (total, { length, stride }) => total + 16 * Math.ceil((length * stride) / 4),
    votes ? VOTE_BYTES : 0,
  );
}
