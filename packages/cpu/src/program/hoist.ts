import {
  definedBy,
  isPure,
  mapNested,
  stepsIn,
  usesOf,
  type Step,
  type StepOf,
  type Steps,
} from './steps.ts';

interface OpenLoop {
  /** The block that the loop will be appended to. */
  readonly before: Step[];
  readonly changed: ReadonlySet<number>;
}

/** Moves each value out of the loops that cannot change it. `inputs` names the read-only buffers. */
export function hoistInvariants(body: Steps, inputs: ReadonlySet<string>): Steps {
  const depths = new Map<number, number>();
  const loops: OpenLoop[] = [];

  function depthOf(step: StepOf<'let'>, isConditional: boolean): number {
    const { expression } = step;
    const least = Math.max(0, ...usesOf(step).map(({ id }) => depths.get(id) ?? 0));
    if (expression.kind === 'get') {
      return Math.max(
        least,
        loops.findLastIndex(({ changed }) => changed.has(expression.variable.id)) + 1,
      );
    }
    const isSteadyLoad =
      expression.kind === 'load' && inputs.has(expression.memory) && !expression.isSafe;
    return isPure(expression) || (isSteadyLoad && !isConditional) ? least : loops.length;
  }

  function hoist(block: Steps, isConditional: boolean): Steps {
    const steps: Step[] = [];
    for (const step of block) {
      const isLoop = step.kind === 'for' || step.kind === 'loop';
      if (isLoop) {
        const changed = stepsIn(step.body).flatMap((inner) =>
          inner.kind === 'set' ? inner.variable.id : [],
        );
        loops.push({ before: steps, changed: new Set(changed) });
      }
      const depth = step.kind === 'let' ? depthOf(step, isConditional) : loops.length;
      const defined = definedBy(step);
      if (defined) depths.set(defined.id, depth);
      const moved = mapNested(step, (nested) =>
        hoist(nested, !isLoop && (isConditional || step.kind === 'if')),
      );
      if (isLoop) loops.pop();
      (loops[depth]?.before ?? steps).push(moved);
    }
    return steps;
  }

  return hoist(body, false);
}

/** Drops the values that nothing uses. */
export function dropUnused(body: Steps, used: Set<number> = new Set()): Steps {
  const kept: Step[] = [];
  for (const step of body.toReversed()) {
    if (step.kind === 'let' && step.expression.kind !== 'atomic' && !used.has(step.result.id))
      continue;
    kept.push(mapNested(step, (nested) => dropUnused(nested, used)));
    for (const { id } of usesOf(step)) used.add(id);
  }
  return kept.toReversed();
}
