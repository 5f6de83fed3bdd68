import type { Attribute } from '../attributes/attribute.ts';
import type { NamedGraph } from '../types.ts';

type Direction = Pick<NamedGraph, 'directed' | 'edgeAttributes'>;

/** What KONECT's first line and SNAP's comments say of a graph. */
export function declaredKind(head: string): { directed?: boolean; twoMode?: boolean } {
  const konect = /^\s*"?%\s*(sym|asym|bip)[\s,;|]+[\w-]+\W*$/im
    .exec(head.slice(0, 200))?.[1]
    .toLowerCase();
  if (konect) return { directed: konect === 'asym', twoMode: konect === 'bip' };
  const snap = /^#\s*(un)?directed graph\b/im.exec(head.slice(0, 2000));
  return snap ? { directed: !snap[1] } : {};
}

function saysDirected({ name, at }: Attribute, edge: number): boolean | undefined {
  const text = String(at(edge)).toLowerCase();
  const words = /^type$/i.test(name) ? ['undirected', 'directed'] : ['false', 'true'];
  return words.includes(text) ? text === words[1] : undefined;
}

/** Takes the direction from Gephi's `Type` column, or from a `directed` one. */
export function directionIn(edgeAttributes: readonly Attribute[], edgeCount: number): Direction {
  for (const column of edgeAttributes.filter(({ name }) => /^(type|directed)$/i.test(name))) {
    const seen = new Set<boolean | undefined>();
    for (let edge = 0; edge < edgeCount && !seen.has(undefined); edge++)
      seen.add(saysDirected(column, edge));
    if (seen.has(undefined)) continue;
    const others = edgeAttributes.filter((attribute) => attribute !== column);
    if (seen.size === 1) return { directed: seen.has(true), edgeAttributes: others };
    const at = (edge: number): boolean | undefined => saysDirected(column, edge);
    return {
      directed: true,
      edgeAttributes: [{ name: 'directed', type: 'boolean', builtIn: true, at }, ...others],
    };
  }
  return { edgeAttributes };
}
