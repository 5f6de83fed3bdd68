/** Joins words in camel case, so that each variant of a kernel has a name of its own. */
export function kernelName(first: string, ...rest: (string | false)[]): string {
  const words = rest.filter((word) => word !== false && word !== '') as string[];
  return first + words.map((word) => word[0].toUpperCase() + word.slice(1)).join('');
}

export function times<T>(count: number, make: (position: number) => T): T[] {
  return Array.from({ length: count }, (_, position) => make(position));
}
