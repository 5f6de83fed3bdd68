/** A reduction's first pass where invocations are dear: each loops over a long stretch of elements. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import { input, kernel, output, range, select, variable } from '@isobit/ir';
import { kernelName, times } from '../names.ts';
import { identityOf, perMonoid, type Monoid } from './monoid.ts';
import { foldRuns, loadElements, RUN } from './order.ts';

const ROUND_RUNS = 2;
const LEVELS = 5;
const ROUNDS = 1 << LEVELS;
const STRETCH = ROUNDS * ROUND_RUNS * RUN;

const totalStretches = perMonoid((monoid) =>
  kernel(
    kernelName('totalStretches', monoid.name),
    { values: input(monoid.element), totals: output(monoid.partial) },
    ({ values }, stretch) => {
      const subtrees = times(LEVELS + 1, () => variable(identityOf(monoid), 'subtree'));
      range(0, ROUNDS, (round) => {
        const first = stretch.mul(STRETCH).add(round.mul(ROUND_RUNS * RUN));
        let node = foldRuns(monoid, ROUND_RUNS, (run) =>
          loadElements(monoid, values, first.add(run * RUN), RUN),
        );
        // With no branch: a level keeps the node only in a round that completes a left subtree there.
        subtrees.forEach((held, level) => {
          const [left, rounds] = [held.get(), 1 << level];
          held.set(select(round.rem(2 * rounds).eq(rounds - 1), node, left));
          node = monoid.combine(left, node);
        });
      });
      return { totals: subtrees[LEVELS].get() };
    },
  ),
);

export function totalsOfStretches(
  engine: Engine,
  monoid: Monoid,
  values: DeviceBuffer,
): DeviceBuffer {
  return engine.run(totalStretches(monoid), Math.ceil(values.length / STRETCH), { values }).totals;
}
