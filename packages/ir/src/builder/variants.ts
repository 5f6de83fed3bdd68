import { InputError } from '../errors.ts';

/** Tells apart all that `Object.is` does. */
export function choiceKey(choice: unknown): string {
  if (typeof choice === 'string') return JSON.stringify(choice);
  if (typeof choice === 'number') return Object.is(choice, -0) ? '-0' : String(choice);
  if (typeof choice === 'boolean' || choice === undefined) return String(choice);
  throw new InputError(
    `a variant is chosen by strings, numbers and booleans, not by this ${typeof choice}; give a type by its name, as in 'f32'`,
  );
}

/** What tells the variants of a kernel apart. */
export type Choices = (string | number | boolean | undefined)[];

/** While it is set, new variants build through it. */
export const building: {
  through?<A extends unknown[], K>(build: (...choices: A) => K): typeof build;
} = {};

/** Builds each variant of a kernel on first use and keeps it, so that it also compiles only once. */
export function variants<A extends Choices, K>(build: (...choices: A) => K): (...choices: A) => K {
  const make = building.through?.(build) ?? build;
  const built = new Map<string, K>();
  return (...choices) => {
    const key = choices.map(choiceKey).join();
    if (!built.has(key)) built.set(key, make(...choices));
    return built.get(key)!;
  };
}

/** The same, where the first choice is an object or a function. Its variants last as long as it does. */
export function variantsFor<O extends object, A extends Choices, K>(
  build: (owner: O, ...choices: A) => K,
): (owner: O, ...choices: A) => K {
  const make = building.through?.(build) ?? build;
  const owned = new WeakMap<O, (...choices: A) => K>();
  return (owner, ...choices) => {
    if (!owned.has(owner))
      owned.set(
        owner,
        variants((...given: A) => make(owner, ...given)),
      );
    return owned.get(owner)!(...choices);
  };
}
