const pieces = (name: string): string[] => name.toLowerCase().split(/(\d+)/);
const compare = <T>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);

/** Sorts `tile2` before `tile10`, in a way that no locale changes. */
export function inNaturalOrder(names: Iterable<string>): string[] {
  return Array.from(names, (name) => ({ name, parts: pieces(name) }))
    .sort((a, b) => {
      for (let at = 0; at < Math.min(a.parts.length, b.parts.length); at++) {
        const [left, right] = [a.parts[at], b.parts[at]];
        const order = at % 2 === 1 ? compare(Number(left), Number(right)) : compare(left, right);
        if (order !== 0) return order;
      }
      return a.parts.length - b.parts.length || compare(a.name, b.name);
    })
    .map(({ name }) => name);
}

export function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

/** A few names, for a message. */
export function listOf(names: readonly string[], most = 6): string {
  const rest = names.length > most ? ` and ${names.length - most} more` : '';
  return names.slice(0, most).map(quote).join(', ') + rest;
}
