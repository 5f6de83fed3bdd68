/** Flags the edges of a band, with a bit each. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  input,
  kernel,
  output,
  range,
  select,
  shuffle,
  u32,
  u32x4,
  uniform,
  variable,
  variants,
  type Value,
} from '@isobit/ir';
import type { DeviceGraph } from '../device-graph.ts';
import { orderedWords } from '../edge-order.ts';
import { flagGiant, isInGiant } from '../giant.ts';
import { weightArguments, weightOf, weightParameters, type Word } from './ordering.ts';

type Quad = Value<'u32x4'>;

/** The bits of a word of flags that stand for edges. */
const presentIn = (word: Word, edges: Word): Word =>
  u32(0xffffffff).shr(u32(32).sub(edges.sub(word.mul(32)).min(32)));

/** Of the edges whose high word is the pivot's, those up to `lastTie` are light. */
const flagLight = variants((isDouble: boolean) =>
  kernel(
    'forestFlagLightEdges',
    {
      ...weightParameters,
      edges: uniform(u32),
      pivot: uniform(u32),
      lastTie: uniform(u32),
      flags: output(u32),
    },
    (given, word) => {
      const { weights, flip, lastTie } = given;
      const [limit] = weightOf(given, given.pivot);
      const highsFrom = (edge: Word): Quad => {
        if (!isDouble) return orderedWords(weights.vectorAt(edge, 4), u32x4(0), flip)[0];
        const pairs = [0, 4].map((ahead) => weights.vectorAt(edge.mul(2).add(ahead), 4));
        return orderedWords(shuffle(pairs, [1, 3, 5, 7]), shuffle(pairs, [0, 2, 4, 6]), flip)[0];
      };
      const [bits, own] = [variable(u32x4(0), 'bits'), variable(u32x4(1, 2, 4, 8), 'own')];
      range(0, 8, (quad) => {
        const edge = word.mul(32).add(quad.mul(4));
        const highs = highsFrom(edge);
        const isTie = highs.eq(limit).and(u32x4(0, 1, 2, 3).add(edge).le(lastTie));
        bits.set(bits.or(select(highs.lt(limit).or(isTie), own, 0)));
        own.set(own.shl(4));
      });
      return {
        flags: bits
          .lanes()
          .reduce((a, b) => a.or(b))
          .and(presentIn(word, given.edges)),
      };
    },
  ),
);

const flagOutside = variants(() =>
  kernel(
    'forestFlagOutsideEdges',
    { sources: input(u32), targets: input(u32), giant: input(u32), flags: output(u32) },
    ({ sources, targets, giant }, word) => {
      const inside = variable(u32(0), 'inside');
      range(0, 32, (bit) => {
        const edge = word.mul(32).add(bit);
        const isInside = isInGiant(giant, sources.at(edge)).and(isInGiant(giant, targets.at(edge)));
        inside.set(inside.or(isInside.shl(bit)));
      });
      return { flags: inside.not().and(presentIn(word, sources.length)) };
    },
  ),
);

export const flagWordsOf = ({ ends }: DeviceGraph): number => Math.ceil(ends.sources.length / 32);

export function flagAllEdges(engine: Engine, graph: DeviceGraph): DeviceBuffer<'u32'> {
  const [words, rest] = [flagWordsOf(graph), graph.ends.sources.length % 32];
  const flags = engine.allocate(u32, words, 0xffffffff);
  if (rest > 0) engine.fill(flags, 0xffffffff >>> (32 - rest), words - 1);
  return flags;
}

/** Some edges that all come before the others: those up to about the pivot. */
export function flagLightEdges(engine: Engine, graph: DeviceGraph): DeviceBuffer<'u32'> {
  const [weights, pivot, edges] = [weightArguments(graph), graph.pivot!, graph.ends.sources.length];
  const lastTie = graph.layout === 'f64' ? edges : pivot;
  const given = { ...weights, edges, pivot, lastTie };
  return engine.run(flagLight(weights.isDouble > 0), flagWordsOf(graph), given).flags;
}

/** The edges that do not lie within the largest component. */
export function flagOutsideEdges(
  engine: Engine,
  graph: DeviceGraph,
  labels: DeviceBuffer<'u32'>,
): DeviceBuffer<'u32'> {
  const giant = flagGiant(engine, labels);
  return engine.run(flagOutside(), flagWordsOf(graph), { ...graph.ends, giant }).flags;
}
