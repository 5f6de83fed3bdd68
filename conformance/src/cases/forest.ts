import { spanningForest, type EdgeList } from '@isobit/graph';
import golden from '../../golden/forest.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { kruskal } from '../oracles/kruskal.ts';
import { defineCase, type Area, type Case } from '../suite/case.ts';

const NODES = 400;

function forestCase(
  name: string,
  edges: number,
  maximum: boolean,
  weigh: (dice: Dice, edges: number) => EdgeList['weights'],
): Case {
  const graph = (): EdgeList => {
    const dice = new Dice(edges);
    const [sources, targets] = [0, 1].map(() => dice.words(edges).map((word) => word % NODES));
    return { nodeCount: NODES, sources, targets, weights: weigh(dice, edges) };
  };
  const compared = ({
    edges,
    labels,
  }: Record<'edges' | 'labels', Uint32Array>): Record<string, Uint32Array> => ({ edges, labels });
  return defineCase({
    name,
    run: async (engine) => compared(await spanningForest(engine, graph(), { maximum })),
    expected: () => compared(kruskal(graph(), { maximum })),
  });
}

export const forest: Area = {
  name: 'forest',
  golden,
  cases: () => [
    forestCase('a sparse graph with no weights', 300, false, () => undefined),
    forestCase('the heaviest forest of f32 weights of both signs', 700, true, (dice, length) =>
      Float32Array.from({ length }, () => (dice.below(41) - 20) / 3),
    ),
    forestCase('whole f64 weights with many ties', 701, false, (dice, length) =>
      Float64Array.from({ length }, () => dice.below(7) - 3),
    ),
    forestCase(
      'a dense graph whose f64 weights differ in their last bits',
      1500,
      false,
      (dice, length) => Float64Array.from({ length }, () => 1 + dice.below(500) * Number.EPSILON),
    ),
  ],
};
