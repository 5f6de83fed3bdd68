/** Finds each component's least key among candidates, one word at a time: a minimum holds only 32 bits. */
import {
  collective,
  type Count,
  type DeviceBuffer,
  type Engine,
  type Operation,
} from '@isobit/engine';
import { input, kernel, output, select, storage, u32, u32x4, variants, when } from '@isobit/ir';
import type { Choices, Components } from './components.ts';
import { endParameters, endsOf } from './device-graph.ts';
import { NONE, significantWords, type WeightLayout } from './edge-order.ts';
import type { JoinJob } from './join.ts';

/** A candidate is a key's three words, then the component that it is offered to. */
export type Candidates = DeviceBuffer<'u32x4'>;

const offerWord = variants((layout: WeightLayout, word: number) =>
  kernel(
    `forestOffer${['High', 'Low', 'Edge'][word]}`,
    {
      candidates: input(u32x4),
      leastHigh: input(u32),
      leastLow: input(u32),
      least: collective(u32, 'min'),
    },
    ({ candidates, leastHigh, leastLow, least }, position) => {
      const candidate = candidates.at(position).named('candidate');
      const component = candidate.w.named('component');
      const isLevel = significantWords(layout)
        .filter((earlier) => earlier < word)
        .map((earlier) => [leastHigh, leastLow][earlier].at(component).eq(candidate.lane(earlier)))
        .reduce((all, one) => all.and(one), component.ne(NONE));
      when(isLevel, () => least.emit(component, candidate.lane(word)));
    },
  ),
);

const lookAcross = variants((hasStores: boolean) =>
  kernel(
    'forestLookAcross',
    {
      ...endParameters,
      edges: input(u32),
      choices: output(u32),
      chosen: hasStores ? storage(u32) : collective(u32, 'store'),
    },
    ({ edges, chosen, ...graph }, component) => {
      const edge = edges.at(component).named('edge');
      const [a, b] = endsOf(graph, edge);
      // Both ends may store the same flag. With no edge, the index is out of range.
      if ('put' in chosen) chosen.put(edge, 1);
      else chosen.emit(edge, 1);
      return { choices: select(edge.eq(NONE), 0, a.xor(b)).xor(component) };
    },
    { anyOrder: true },
  ),
);

/** How each component's edge is flagged as chosen. */
export const markEdges: Operation<() => ReturnType<typeof lookAcross>> = {
  name: 'mark edges',
  strategies: [
    { name: 'stores', needs: ['stores'], run: () => lookAcross(true) },
    { name: 'collective', needs: [], run: () => lookAcross(false) },
  ],
};

/** Flags each component's edge as chosen, and looks across it. */
export function crossEdges(
  engine: Engine,
  { graph, chosen }: JoinJob,
  { componentOf, count }: Components,
  edges: DeviceBuffer<'u32'>,
): Choices {
  return engine.run(engine.choose(markEdges)(), count, {
    ...graph.ends,
    componentOf,
    edges,
    choices: engine.scratch(u32, count.max),
    chosen,
  }).choices;
}

export function chooseLeast(
  engine: Engine,
  job: JoinJob,
  components: Components,
  candidates: Candidates,
  offers: Count,
): Choices {
  const [{ graph }, { componentOf, count }] = [job, components];
  return engine.scope(() => {
    const least: DeviceBuffer<'u32'>[] = Array(3).fill(componentOf);
    for (const word of significantWords(graph.layout)) {
      const found = engine.allocate(u32, count.max, NONE);
      engine.run(offerWord(graph.layout, word), offers, {
        candidates,
        leastHigh: least[0],
        leastLow: least[1],
        least: found,
      });
      least[word] = found;
    }
    return crossEdges(engine, job, components, least[2]);
  });
}
