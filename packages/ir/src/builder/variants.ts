import { InputError } from '../errors.ts';

/** Tells apart all that `Object.is` does. */
function keyOf(choice: unknown): string {
  if (typeof choice === 'string') return JSON.stringify(choice);
  if (typeof choice === 'number') return Object.is(choice, -0) ? '-0' : String(choice);
  if (typeof choice === 'boolean' || choice === undefined) return String(choice);
  throw new InputError(
    `a variant is chosen by strings, numbers and booleans, not by this ${typeof choice}; give a type by its name, as in 'f32'`,
  );
}

/** Builds each variant of a kernel on first use and keeps it, so that it also compiles only once. */
export function variants<A extends (string | number | boolean | undefined)[], K>(
  build: (...choices: A) => K,
): (...choices: A) => K {
  const built = new Map<string, K>();
  return (...choices) => {
    const key = choices.map(keyOf).join();
    if (!built.has(key)) built.set(key, build(...choices));
    return built.get(key)!;
  };
}
