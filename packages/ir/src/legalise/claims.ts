/**
 * Makes the last invocation win a scatter on a device with free stores. A first kernel has each
 * invocation claim its words with an atomic maximum, and then only the winners store.
 */
import type { Cluster } from '../analysis/contention.ts';
import { greatestDivisor } from '../analysis/polynomial.ts';
import type { Site } from '../analysis/sites.ts';
import { construct } from '../builder/constructors.ts';
import { when } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, select, Value } from '../builder/value.ts';
import type { Kernel, Statement } from '../nodes.ts';
import { scalarOf, vectorOf, wordsOf } from '../types.ts';
import {
  addReplaced,
  builtinWord,
  declareBuffer,
  derive,
  freeNameIn,
  lengthOf,
  loadWord,
  NOWHERE,
  wordOf,
  type Word,
} from './derive.ts';
import { sliceFor, type Slice } from './slice.ts';

/** A zeroed buffer with a word for each `granule` words of the `target`. */
export interface Winners {
  readonly name: string;
  readonly target: string;
  readonly granule: number;
}

export interface Claims {
  readonly winners: readonly Winners[];
  readonly claiming: Slice;
  readonly storing: Kernel;
}

export function claimsFor(kernel: Kernel, scatters: readonly Cluster[]): Claims {
  const winners: Winners[] = [];
  const claimed = new Map<Statement, [Site, Winners]>();
  for (const memory of new Set(scatters.map((cluster) => cluster.memory))) {
    const sites = scatters.flatMap((cluster) => (cluster.memory === memory ? cluster.sites : []));
    const sizes = sites.flatMap(({ access, type }) => [access.offset, wordsOf(type)]);
    const granule = sizes.reduce(greatestDivisor, memory.stride);
    const name = freeNameIn(
      kernel,
      `${memory.name}Winners`,
      winners.map((each) => each.name),
    );
    winners.push({ name, target: memory.name, granule });
    for (const site of sites) claimed.set(site.statement, [site, winners.at(-1)!]);
  }

  type Act = (site: Site, own: Winners, place: Word, first: number, mark: Word) => void;
  const derived = (access: 'storage' | 'input', act: Act): Kernel =>
    derive(kernel, () => {
      for (const { name } of winners) declareBuffer(name, { access });
      const mark = builtinWord('index').add(1);
      addReplaced(kernel.body, (statement) => {
        const [site, own] = claimed.get(statement) ?? [];
        if (!site || !own) return undefined;
        const element = wordOf(site.access.index);
        const exists = element.lt(lengthOf(own.target));
        for (let first = 0; first < wordsOf(site.type); first += own.granule) {
          const place = element
            .mul(site.stride / own.granule)
            .add((site.access.offset + first) / own.granule);
          act(site, own, select(exists, place, NOWHERE), first, mark);
        }
        return 'replaced';
      });
    });

  const claiming = derived('storage', (_site, { name }, place, _first, mark) => {
    const access = { memory: name, index: place.operand(), offset: 0 };
    define('u32', { kind: 'atomic', op: 'max', args: [mark.operand()], ...access });
  });
  const storing = derived('input', (site, { name, granule }, place, first, mark) =>
    when(loadWord(name, place).eq(mark), () => addPart(site, first, granule)),
  );
  return {
    winners,
    claiming: sliceFor(
      claiming,
      winners.map(({ name }) => name),
    ),
    storing,
  };
}

function addPart(
  { statement, access, args, type, stride }: Site,
  first: number,
  words: number,
): void {
  if (words === wordsOf(type)) return currentTrace().add(statement);
  const lanes = new Value(args[0]).lanes().slice(first, first + words);
  const word = access.offset + first;
  currentTrace().add({
    ...access,
    kind: 'store',
    index: wordOf(access.index)
      .add(Math.floor(word / stride))
      .operand(),
    offset: word % stride,
    value: construct(vectorOf(scalarOf(type), words), lanes).operand(),
  });
}
