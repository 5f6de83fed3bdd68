import { quote } from '@isobit/tables';
import type { Nodes } from '../node-ids.ts';

/** Enough for any table that was typed by hand, and quick for the others. */
const CHECKED_NODES = 20_000;

/** Warns of two ids that may be one node spelled twice: 7 and 007 or 7.0, Paris and "paris.". */
export function noteLookalikeIds({ nodeCount, nodeId }: Nodes): string[] {
  const seen = new Map<string, string>();
  // Plain numbers come first and other spellings last, so a large graph is checked at both ends.
  const skipped = Math.max(nodeCount - CHECKED_NODES, 0);
  for (let node = 0; node < nodeCount - skipped; node++) {
    const id = nodeId(node < CHECKED_NODES / 2 ? node : node + skipped);
    if (id.length > 200) continue;
    const folded = fold(id);
    const twin = seen.get(folded);
    if (twin !== undefined) {
      return [
        `ids are compared as written, so ${quote(twin)} and ${quote(id)} are different nodes`,
      ];
    }
    seen.set(folded, id);
  }
  return [];
}

function fold(id: string): string {
  const text = id.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
  if (/^[-+]?[\d.]+e[-+]\d+$/.test(text)) return String(Number(text));
  return text.replace(/^\+?0*(?=\d)|(?<=\d)\.0+$|\.$/g, '');
}
