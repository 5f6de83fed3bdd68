import { InputError } from './errors.ts';

/** Refuses options that would be ignored: a misspelt name, or a bare value in place of the object. */
export function checkOptionNames(what: string, options: unknown, known: readonly string[]): void {
  const expected = `expected { ${known.join(', ')} }`;
  if (Object.prototype.toString.call(options) !== '[object Object]')
    throw new InputError(`${what}: the options must be an object: ${expected}`);
  const unknown = Object.keys(options as object).find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new InputError(`${what}: unknown option "${unknown}": ${expected}`);
}
