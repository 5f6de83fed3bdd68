const folded = (text: string): string =>
  text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

/**
 * Gives a function that finds nodes by their names, whatever the case and accents, or by their whole ids.
 * Whole matches come first, then those at the start, and within each the nodes keep the order of `ranked`.
 */
export function nodeFinder(
  { names, ids }: Record<'names' | 'ids', readonly string[]>,
  ranked: Iterable<number>,
): (text: string) => number[] {
  let keys: string[] | undefined;
  return (text) => {
    const wanted = folded(text.trim());
    if (wanted === '') return [];
    keys ??= names.map(folded);
    const [whole, starting, within]: number[][] = [[], [], []];
    for (const node of ranked) {
      const at = keys[node].indexOf(wanted);
      if (keys[node] === wanted || ids[node] === text.trim()) whole.push(node);
      else if (at >= 0) (at === 0 ? starting : within).push(node);
    }
    return [...whole, ...starting, ...within];
  };
}
