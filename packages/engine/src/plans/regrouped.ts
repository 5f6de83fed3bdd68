/** Plans that run another number of invocations than the kernel was asked for. */
import { inRuns, jam, JAMMED, withoutWorkgroups, type Kernel } from '@isobit/ir';
import type { Plan } from '../runner.ts';
import { planOver, withCountGiven, type Planner } from './launch.ts';

/** Long enough to make ordering cheap, and short enough that neighbours still share cache lines. */
const RUN = 16;

function regrouped(kernel: Kernel, size: number, share: number, planner: Planner): Plan {
  const plan = planner(kernel);
  return planOver(undefined, [plan], (runner, launch) =>
    plan.run(runner, withCountGiven(runner, launch, kernel, size, share)),
  );
}

export function planWithoutWorkgroups(source: Kernel, planner: Planner): Plan {
  const [size, plain] = [source.workgroupSize!, withoutWorkgroups(source)];
  const jammed = size % JAMMED === 0 && jam(plain);
  return jammed
    ? regrouped(jammed, size, size / JAMMED, planner)
    : regrouped(plain, size, size, planner);
}

export const suitsRuns = ({ workgroupSize, memories }: Kernel): boolean =>
  workgroupSize === undefined &&
  memories.every((memory) => memory.space === 'buffer' && !('slot' in memory));

export function planInRuns(source: Kernel, planner: Planner): Plan {
  return regrouped(inRuns(source, RUN), RUN, 1, planner);
}
