/** Gives a translated shader its final form, and a faster one for devices with free stores. */
import {
  mapOperands,
  isConstant,
  mapBlocks,
  simplify,
  traceBeside,
  Value,
  type Block,
  type BufferMemory,
  type Kernel,
  type Memory,
  type Operand,
  type Statement,
} from '@isobit/ir';
import { hazardsOn, subgroupHazards, type Hazard } from '../analysis/hazards.ts';
import { planFor, type Plan, type Treatment } from '../analysis/plan.ts';
import { sitesOf, type Site } from '../analysis/sites.ts';
import type { Translation } from '../translate/entry.ts';
import { byCollectives } from './collectives.ts';
import { atomically, directly, inSlots } from './in-place.ts';
import type { Rewriter } from './rewriter.ts';

export function finalForms(
  { kernel, atomics }: Translation,
  maxRounds: number,
): { kernel: Kernel; hazards: Hazard[] } {
  const { sites, values } = sitesOf(kernel);
  const sitesIn = new Map(kernel.memories.map(({ name }) => [name, [] as Site[]]));
  for (const site of sites) sitesIn.get(site.access.memory)!.push(site);
  const circumstances = { values, maxRounds, usesWorkgroups: kernel.workgroupSize !== undefined };
  const plans = new Map<Memory, Plan>();
  const hazards = subgroupHazards(kernel);
  for (const memory of kernel.memories) {
    const own = sitesIn.get(memory.name)!;
    if (memory.space === 'buffer') plans.set(memory, planFor(own, circumstances));
    if (memory.space !== 'local')
      hazards.push(...hazardsOn(memory, own, values, plans.get(memory)));
  }

  function rewriterFor(memory: Memory, treatment: Treatment | undefined): Rewriter {
    const own = sitesIn.get(memory.name)!;
    const shared = (final: Memory): Rewriter =>
      atomics.has(memory.name) ? atomically(final, own) : directly(final);
    if (!treatment) return shared(memory);
    const buffer = memory as BufferMemory;
    if (treatment.kind === 'input') return directly({ ...buffer, access: 'input' });
    const optional = own.every(({ op }) => op !== 'load');
    const written = { ...buffer, declared: { ...buffer.declared!, optional } };
    if (treatment.kind === 'slots') return inSlots(written, treatment.slot, values.index);
    if (treatment.kind === 'collectives') return byCollectives(written, treatment.parts);
    return shared({ ...written, why: treatment.why });
  }

  const formFor = (side: 'portable' | 'scheduled'): Kernel =>
    rewriteAccesses(kernel, sites, (memory) => rewriterFor(memory, plans.get(memory)?.[side]));
  const portable = formFor('portable');
  if ([...plans.values()].every((plan) => plan.portable.kind === plan.scheduled.kind)) {
    return { kernel: portable, hazards };
  }
  const { memories, body } = formFor('scheduled');
  return { kernel: { ...portable, scheduled: { memories, body } }, hazards };
}

function rewriteAccesses(
  kernel: Kernel,
  sites: readonly Site[],
  rewriterFor: (memory: Memory) => Rewriter,
): Kernel {
  const trace = traceBeside(kernel.name, kernel.body);
  const siteAt = new Map(sites.map((site) => [site.statement, site]));
  const rewriters = new Map<string, Rewriter>();
  const replacements = new Map<number, Operand>();
  const replace = (operand: Operand): Operand =>
    isConstant(operand) ? operand : (replacements.get(operand.id) ?? operand);
  const finish = (): void => rewriters.forEach((rewriter) => rewriter.finish?.());

  function rewritten(statement: Statement): Value | undefined {
    const site = siteAt.get(statement);
    if (site) {
      const { memory, index } = site.access;
      if (site.op === 'load') return rewriters.get(memory)!.load(site, replace(index));
      const args = statement.kind === 'store' ? [statement.value] : (site.access as never)['args'];
      const values = args.map((arg) => new Value(replace(arg)));
      return rewriters.get(memory)!.write(site, replace(index), values);
    }
    if (statement.kind === 'let' && statement.expression.kind === 'length') {
      const length = rewriters.get(statement.expression.memory)!.length?.();
      if (length) return length;
    }
    if (statement.kind === 'return') finish();
    trace.add(
      mapBlocks(mapOperands(statement, replace), (block) => trace.block(() => visit(block))),
    );
    return undefined;
  }

  function visit(block: Block): void {
    for (const statement of block) {
      const value = rewritten(statement);
      if (!value || statement.kind !== 'let') continue;
      const named = statement.name ? value.named(statement.name) : value;
      replacements.set(statement.result.id, named.operand());
    }
  }

  // These only keep their names from being taken.
  trace.uniforms.push(...kernel.uniforms, ...kernel.memories);
  const body = trace.block(() => {
    for (const memory of kernel.memories) rewriters.set(memory.name, rewriterFor(memory));
    visit(kernel.body);
    finish();
  });
  return simplify({ ...kernel, memories: trace.memories, body });
}
