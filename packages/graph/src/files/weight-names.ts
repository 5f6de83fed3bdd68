import { Problem, quote, quoteAll } from '@isobit/tables';

const OTHER_WEIGHT_WORDS =
  /^(w|wt|cost|distance|dist|length|len|count|score|rating|strength|similarity|capacity|frequency|freq|amount|correlation|gewicht|poids|peso)$/;

/** The lower-case words of a name, without its unit or Neo4j's type: "edgeLength (km)" gives edge, length. */
export function wordsOf(name: string): string[] {
  return (
    name
      .slice(0, 200)
      .replace(/\(.*\)|\[.*\]|:(int|long|float|double|string)$/gi, '')
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/\p{L}+|\d+/gu) ?? []
  );
}

/** How surely a column or attribute of this name holds weights. 0 is not at all. */
export function weightRank(name: string): number {
  const words = wordsOf(name).filter((word) => word !== 'edge' && word !== 'link');
  if (words.some((word) => /^(source|target|node|from|to|id|date|timestamp)$/.test(word))) return 0;
  if (words.some((word) => /^weights?$/.test(word))) return words.length === 1 ? 4 : 3;
  if (words.length === 1 && /^val(ue)?$/.test(words[0])) return 2;
  const telling = words.length === 1 ? words : words.filter((word) => word.length > 3);
  return telling.some((word) => OTHER_WEIGHT_WORDS.test(word)) ? 1 : 0;
}

/** Whether more of it means farther apart. */
export function namesDistance(name: string): boolean {
  return wordsOf(name).some((word) =>
    /^(distance|dist|length|km|miles|met(re|er)s|dissimilarity)$/.test(word),
  );
}

/** The index of the name that is most usual for a weight, or -1. A tie is for the user to decide. */
export function findUsualWeight(names: readonly string[], line?: number): number {
  const ranks = names.map(weightRank);
  const best = ranks.reduce((a, b) => Math.max(a, b), 0);
  if (best === 0) return -1;
  const tied = names.filter((_, index) => ranks[index] === best);
  if (tied.length > 1) throw ambiguousWeight(tied, line);
  return ranks.indexOf(best);
}

export function ambiguousWeight(names: readonly string[], line?: number): Problem {
  return new Problem(
    `any of ${quoteAll(names)} could be the weight; choose with --weight, or pass --no-weight`,
    line,
  );
}

/** The index of the name that a flag asks for, or -1. Case matters only between look-alikes. */
export function findName(names: readonly string[], wanted: string, line?: number): number {
  const loosely = (name: string): boolean => name.toLowerCase() === wanted.toLowerCase();
  const matches = names.filter(names.includes(wanted) ? (name) => name === wanted : loosely);
  if (matches.length > 1) throw new Problem(`the name ${quote(wanted)} is used twice`, line);
  return matches.length === 0 ? -1 : names.indexOf(matches[0]);
}
