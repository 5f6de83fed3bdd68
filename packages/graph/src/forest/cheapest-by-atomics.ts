/** One invocation per edge offers it to both of its components with an atomic minimum. */
import { disposeBuffers, type DeviceBuffer } from '@isobit/engine';
import {
  atomic,
  input,
  kernel,
  storage,
  u32,
  u32x4,
  variants,
  when,
  type Handles,
  type Value,
} from '@isobit/ir';
import { bandArguments, bandParameters, endsIn, isLiveIn } from './device-graph.ts';
import { keyOf, type Band, type Key, type WeightLayout } from './edge-order.ts';
import type { LoadEdges } from './join-in-batches.ts';
import { chooseLeast, type Candidates } from './least-key.ts';

/** Each edge is two neighbouring candidates. Their order in the list varies, and cannot show. */
const listParameters = { kept: storage(u32x4), size: atomic(u32) };

function append(
  { kept, size }: Handles<typeof listParameters>,
  key: Key,
  a: Value<'u32'>,
  b: Value<'u32'>,
): void {
  const position = size.update('add', 0, 2).named('position');
  kept.put(position, u32x4(...key, a));
  kept.put(position.add(1), u32x4(...key, b));
}

const listEdges = variants((layout: WeightLayout, band: Band) =>
  kernel(
    'forestListEdges',
    { ...bandParameters, ...listParameters },
    (given, edge) => {
      when(isLiveIn(layout, band, given, edge), () =>
        append(given, keyOf(layout, given, edge), ...endsIn(band, given, edge)),
      );
    },
    { anyOrder: true },
  ),
);

const dropInternalEdges = variants(() =>
  kernel(
    'forestDropInternalEdges',
    { candidates: input(u32x4), renamed: input(u32), ...listParameters },
    ({ candidates, renamed, ...list }, position) => {
      when(position.and(1).eq(0), () => {
        const first = candidates.at(position).named('first');
        const [a, b] = [
          renamed.at(first.w).named('a'),
          renamed.at(candidates.at(position.add(1)).w).named('b'),
        ];
        when(a.ne(b), () => append(list, [first.x, first.y, first.z], a, b));
      });
    },
    { anyOrder: true },
  ),
);

export const loadForAtomics: LoadEdges = (engine, job) => {
  const { graph, band, componentOf } = job;
  const edges = graph.ends.sources.length;
  let most = 2 * edges;
  const emptyList = (): { kept: Candidates; size: DeviceBuffer<'u32'> } => ({
    kept: engine.scratch(u32x4, most),
    size: engine.allocate(u32, 1),
  });
  let list = engine.scope(() =>
    engine.run(listEdges(graph.layout, band), edges, {
      ...bandArguments(graph, componentOf),
      ...emptyList(),
    }),
  );

  return {
    roundsPerBatch: 3,
    count: () => list.size,
    shrinkTo: (count) => void (most = count),
    cheapest: (components) =>
      chooseLeast(engine, job, components, list.kept, { buffer: list.size, max: most }),
    rename(renamed) {
      const { kept: candidates, size } = list;
      list = engine.scope(() =>
        engine.run(
          dropInternalEdges(),
          { buffer: size, max: most },
          { candidates, renamed, ...emptyList() },
        ),
      );
      disposeBuffers(candidates, size);
    },
    dispose: () => disposeBuffers(list),
  };
};
