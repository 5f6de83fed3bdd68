const compare = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** Each number follows its length, so that plain comparison puts 2 before 10. */
const sortKeyOf = (name: string): string =>
  name
    .toLowerCase()
    .replace(/0*(\d+)/g, (_, digits: string) => String.fromCharCode(0, digits.length) + digits);

/** The indices of the names, with `tile2` before `tile10`, in an order that no locale changes. */
export function naturalOrderOf(names: readonly string[]): number[] {
  const keys = names.map(sortKeyOf);
  return names
    .map((_, at) => at)
    .sort((a, b) => compare(keys[a], keys[b]) || compare(names[a], names[b]));
}

export const inNaturalOrder = (names: readonly string[]): string[] =>
  naturalOrderOf(names).map((at) => names[at]);

/** Equal for names that people take for the same: of another case, kind of blank or Unicode form. */
export const appearanceOf = (name: string): string =>
  name
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .replace(/\s+/g, ' ')
    .replace(/\p{Pd}/gu, '-')
    .toLowerCase();

export function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

/** A few names, for a message. */
export function listOf(names: readonly string[], most = 6): string {
  const rest = names.length > most ? ` and ${names.length - most} more` : '';
  return names.slice(0, most).map(quote).join(', ') + rest;
}
