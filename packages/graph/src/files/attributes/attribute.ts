export type AttributeValue = string | number | boolean | object;

/** `json` is for lists, objects and values of several types. */
export type AttributeType = 'string' | 'boolean' | 'integer' | 'double' | 'json';

/**
 * One column of data about the nodes, the edges or the graph. A table's column has the narrowest
 * type that holds all its cells, and `007` stays text.
 */
export interface Attribute {
  readonly name: string;
  readonly type: AttributeType;
  /** The format has a place of its own for it, as GEXF has for `label`, `size` and `color`. */
  readonly builtIn?: boolean;
  /** Undefined where there is no value. An integer past 2^53 is a string of its digits. */
  readonly at: (index: number) => AttributeValue | undefined;
}

/** The first of these lower-case names that an attribute has in any case, a built-in one first. */
export function findAttribute(
  attributes: readonly Attribute[],
  ...names: readonly string[]
): Attribute | undefined {
  for (const name of names) {
    const matches = attributes.filter((attribute) => attribute.name.toLowerCase() === name);
    if (matches.length > 0) return matches.find(({ builtIn }) => builtIn) ?? matches[0];
  }
  return undefined;
}

export const isNumeric = ({ type }: Attribute): boolean => type === 'integer' || type === 'double';

export function valueText(value: AttributeValue | undefined): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value ?? '');
}

/** The same values under new indices. A negative old index has no value. */
export function reindexed(attribute: Attribute, oldIndices: ArrayLike<number>): Attribute {
  return {
    ...attribute,
    at: (index) => (oldIndices[index] >= 0 ? attribute.at(oldIndices[index]) : undefined),
  };
}

/** Claims `name`, or else the first of `name_2`, `name_3` and so on that is not taken. */
export function claimName(name: string, taken: Set<string>): string {
  let free = name;
  for (let copy = 2; taken.has(free); copy++) free = `${name}_${copy}`;
  taken.add(free);
  return free;
}
