/** Looks on the device for a stray node or a NaN. The host then needs to look only to name one. */
import type { Engine, Operation } from '@isobit/engine';
import {
  input,
  kernel,
  output,
  range,
  shuffle,
  u32,
  u32x4,
  uniform,
  variable,
  variants,
  type Readable,
  type Value,
} from '@isobit/ir';
import type { EdgeList } from '../edge-list.ts';
import type { DeviceGraph } from './device-graph.ts';
import type { WeightLayout } from './edge-order.ts';

/** Edges to an invocation. */
const RUN = 1024;
const MAGNITUDE = 0x7fffffff;

/** The largest in each lane, over one run of words. */
function largestIn(
  words: Readable<'u32'>,
  run: Value<'u32'>,
  length: number,
  map = (quad: Value<'u32x4'>): Value<'u32x4'> => quad,
): Value<'u32'>[] {
  const largest = variable(u32x4(0), 'largest');
  const first = run.mul(length);
  range(
    first,
    first.add(length).min(words.length),
    (at) => largest.set(largest.max(map(words.vectorAt(at, 4)))),
    { step: 4 },
  );
  return largest.lanes();
}

const findFaults = variants((layout: WeightLayout) =>
  kernel(
    'forestScreenEdges',
    {
      nodeCount: uniform(u32),
      sources: input(u32),
      targets: input(u32),
      weights: input(u32),
      isFaulty: output(u32),
    },
    ({ nodeCount, sources, targets, weights }, run) => {
      const ends = [sources, targets].flatMap((nodes) => largestIn(nodes, run, RUN));
      const faults = [ends.reduce((a, b) => a.max(b)).ge(nodeCount)];
      if (layout === 'f32') {
        const sizes = largestIn(weights, run, RUN, (quad) => quad.and(MAGNITUDE));
        faults.push(...sizes.map((size) => size.gt(0x7f800000)));
      } else if (layout !== 'none') {
        // A low word that is not zero sets the last bit of its high word.
        const sizes = largestIn(weights, run, 2 * RUN, (quad) =>
          quad.and(MAGNITUDE).or(shuffle([quad.min(1)], [0, 0, 2, 2])),
        );
        faults.push(sizes[1].max(sizes[3]).gt(0x7ff00000));
      }
      return { isFaulty: u32(faults.reduce((a, b) => a.or(b))) };
    },
  ),
);

async function isPlainlySound(
  engine: Engine,
  { nodeCount, sources }: EdgeList,
  { layout, ends, order }: DeviceGraph,
  signal?: AbortSignal,
): Promise<boolean> {
  if (sources.length < RUN) return false;
  const { isFaulty } = engine.scope(() =>
    engine.run(findFaults(layout), Math.ceil(sources.length / RUN), {
      nodeCount,
      ...ends,
      weights: order.weights,
    }),
  );
  const flags = await isFaulty.read({ signal }).finally(() => isFaulty.dispose());
  return !flags.includes(1);
}

/** Whether the edges are known to be sound, so that the host need not check them. */
export const screenEdges: Operation<typeof isPlainlySound> = {
  name: 'check edges',
  strategies: [
    // Threads that share the host's cores look faster than it does. A GPU would only add a wait.
    { name: 'tasks', needs: ['tasks'], run: isPlainlySound },
    { name: 'on the host', needs: [], run: async () => false },
  ],
};
