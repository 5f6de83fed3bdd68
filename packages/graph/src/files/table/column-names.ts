import { weightRank, wordsOf } from '../weight-names.ts';

/** In order of preference: beside "from" and "to", a lone "source" is something else. */
const END_NAMES = [
  'source target',
  'from to',
  'src dst',
  'src dest',
  'src tgt',
  'src trg',
  'src target',
  'source destination',
  'source dest',
  'source sink',
  'origin destination',
  'origin dest',
  'orig dest',
  'start end',
  'tail head',
  'sender receiver',
  'sender recipient',
  'parent child',
  'citing cited',
  'follower followee',
  'ego alter',
  'quelle ziel',
  'von nach',
  'source cible',
  'origen destino',
  'subject object',
  'regulator target',
  'tf target',
  'bait prey',
  'ligand receptor',
  'row col',
  'row column',
  'u v',
  'i j',
  'h t',
].map((pair) => pair.split(' '));

const FILLER = /^(node|vertex|id|name|key|index|idx)$/;
const METADATA =
  /^(id|index|idx|no|nr|unnamed|key|label|name|type|kind|category|class|group|colou?r|notes?|remarks?|comments?|description|directed|time|timestamp|timeset|ts|date|datetime|year|yr|month|week|day|since|until|created|updated|modified|epoch|unix|unixtime|season|era|interval|relation|relationship|rel|predicate|interaction|suid|pmid)$/;
const NODE_NOUN =
  /^(node|vertex|id|name|person|user|actor|movie|film|author|paper|gene|protein|item|product|customer|city|country|company|employee|manager|friend|character|word|page)s?$/;

/** The source and target columns, if the header has a usual pair of names for them. */
export function findEndColumns(names: readonly string[]): [number, number] | undefined {
  const words = names.map(wordsOf);
  const exact = words.map((list) => list.join(''));
  const cores = words.map((list, index) =>
    list.length === 1
      ? exact[index].replace(/(node)?(id)?$/, '')
      : list.filter((word) => !FILLER.test(word)).join(''),
  );
  for (const spellings of [exact, cores]) {
    for (const [source, target] of END_NAMES) {
      const [from, to] = [onlyIndex(spellings, source), onlyIndex(spellings, target)];
      if (from < 0 || to < 0) continue;
      // An arc runs from its tail, and a knowledge graph's triple from its head.
      return source === 'tail' && to < from ? [to, from] : [from, to];
    }
  }
  return findPairedColumns(words);
}

/** Names that differ in one word: "gene1" and "gene2", or "from_city" and "to_city". */
function findPairedColumns(words: readonly string[][]): [number, number] | undefined {
  const phrases = words.map((list) => list.join(' '));
  for (const [first, second, third] of [...END_NAMES, ['1', '2', '3'], ['a', 'b', 'c']]) {
    const pairs = words.flatMap((list, from): [number, number][] => {
      if (list.length < 2 || !list.includes(first) || weightRank(phrases[from]) > 0) return [];
      const others = list.filter((word) => word !== first);
      if (others.some((word) => /^(time|date|year|column|col|field|var|v|x|unnamed)$/.test(word)))
        return [];
      const sibling = (mark: string): string =>
        list.map((word) => (word === first ? mark : word)).join(' ');
      const to = onlyIndex(phrases, sibling(second));
      // "site1", "site2" and "site3" head a matrix.
      return to < 0 || (third && phrases.includes(sibling(third))) ? [] : [[from, to]];
    });
    const byId = pairs.filter(([from]) => words[from].includes('id'));
    // "node1" is the node, and "node1_string_id" something about it.
    const bare = pairs.find(([from]) =>
      pairs.every(([other]) => `${phrases[other]} `.startsWith(`${phrases[from]} `)),
    );
    if (bare) return bare;
    if (byId.length === 1) return byId[0];
  }
  return undefined;
}

/** Which end a name stands for by itself: 0 for the source, 1 for the target, else -1. */
export function endOfName(name: string): number {
  const core = wordsOf(name)
    .filter((word) => !FILLER.test(word))
    .join('');
  return core.length < 2
    ? -1
    : (END_NAMES.find((pair) => pair.includes(core))?.indexOf(core) ?? -1);
}

/** Row numbers, times and labels: never an end or a weight unless the user says so. */
export function isMetadata(name: string): boolean {
  if (/^\d+$/.test(name)) return false;
  const words = wordsOf(name).filter((word) => !/^(edge|link|row|\d+)$/.test(word));
  return (
    words.every((word) => METADATA.test(word)) ||
    words.some((word) => /^(timestamp|date|year)$/.test(word))
  );
}

/** Numbers under such a name count nothing. */
export function isNoAmount(name: string): boolean {
  const words = wordsOf(name);
  const isTime = words.some((word) =>
    /^(since|until|created|updated|modified|founded|epoch|unix|yr)$/.test(word),
  );
  return (
    isMetadata(name) ||
    isTime ||
    /^(id|ids|uid|uuid|key|index|idx|code|zip|at|on|type|class|group|category)$/.test(
      words.at(-1) ?? '',
    )
  );
}

const DOUBTFUL_AMOUNTS: readonly (readonly [what: string, name: RegExp])[] = [
  ['ids', /(?<!pa|b|ac|[lf]u|qu|lip|sol|gr)id$|^layer$/],
  ['times', /^(t|start|end|begin|onset|hour|period|wave|round|step|frame|slice|snapshot)$/],
  ['times', /^(start|end|begin|first|last|event|arrival|departure)(time|day|seen)$|year$|stamp$/],
];

/** What numbers under such a name may well be, if that is no amount. */
export function doubtfulAmount(name: string): string | undefined {
  const letters = wordsOf(name).join('');
  return DOUBTFUL_AMOUNTS.find(([, pattern]) => pattern.test(letters))?.[0];
}

/** What R, pandas and spreadsheets call a column that has no name. */
export function isPlaceholder(name: string): boolean {
  return /^(v|x|var|col|column|field)[ ._]?\d$/i.test(name);
}

/** What a table of nodes calls its key. */
export function isIdName(name: string): boolean {
  return /^(:?id|node ?(id|name)?|vertex ?(id|name)?|key|name|label|shared name|suid|.*:id)$/i.test(
    name
      .replace(/\(.*\)/, '')
      .replace(/[_.-]/g, ' ')
      .trim(),
  );
}

export function isLabelName(name: string): boolean {
  return /^(label|name|title)$/i.test(name);
}

/** A word for a kind of node, where a row of data would have a node. */
export function isNodeNoun(name: string): boolean {
  const words = wordsOf(name);
  return endOfName(name) >= 0 || (words.length > 0 && words.every((word) => NODE_NOUN.test(word)));
}

function onlyIndex(names: readonly string[], name: string): number {
  const index = names.indexOf(name);
  return index === names.lastIndexOf(name) ? index : -1;
}
