import type { Layout } from '@isobit/graph';
import type { Contender } from '../harness.ts';

/** Times one step, as the mean of `steps`. */
export function stepping(name: string, layout: Layout, steps: number): Contender {
  const run = async (): Promise<number> => {
    const before = performance.now();
    await layout.step(steps);
    return (performance.now() - before) / steps;
  };
  return { name, run };
}
