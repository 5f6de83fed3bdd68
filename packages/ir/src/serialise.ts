import { validate } from './analysis/validate.ts';
import { InputError, IsobitError } from './errors.ts';
import type { Kernel, Routine } from './nodes.ts';
import { fromVersion2 } from './stored-versions.ts';
import { routinesIn } from './walk.ts';

const FORMAT = 'isobit-kernel';
const VERSION = 3;

/**
 * JSON text for a kernel. Routines are listed once, callees first, and calls hold their position.
 * The format's version is 3.
 */
export function serialiseKernel(kernel: Kernel): string {
  if (!Array.isArray(kernel?.body)) throw new InputError('serialiseKernel() takes a kernel');
  const routines = routinesIn(kernel.body);
  return JSON.stringify({ format: FORMAT, version: VERSION, routines, kernel }, (key, value) =>
    key === 'routine' ? routines.indexOf(value) : value,
  );
}

/** Reads what `serialiseKernel` wrote, without validating it. */
export function parseKernel(text: string): Kernel {
  const calls: { routine: number | Routine }[] = [];
  const stored = JSON.parse(text, (key, value) => {
    // JSON has no infinity.
    if (key === 'emits' && value === null) return Infinity;
    if (value?.kind === 'call') calls.push(value);
    return value;
  });
  if (stored?.format !== FORMAT) throw new InputError('this is not a serialised isobit kernel');
  if (![1, 2, VERSION].includes(stored.version)) {
    throw new InputError(
      `the kernel is in format version ${stored.version}, and this release reads 1 to ${VERSION}`,
    );
  }
  for (const call of calls) call.routine = stored.routines[call.routine as number];
  return stored.version === VERSION ? stored.kernel : fromVersion2(stored.kernel);
}

/**
 * Reads and validates what `serialiseKernel` wrote. It reads versions 1 to 3. A builder's kernel in
 * version 1 takes any buffer for its structs, and the outputs that it makes count words.
 */
export function deserialiseKernel(text: string): Kernel {
  try {
    const kernel = parseKernel(text);
    validate(kernel);
    return kernel;
  } catch (cause) {
    if (cause instanceof IsobitError) throw cause;
    throw new InputError(`the serialised kernel is damaged: ${(cause as Error).message}`, {
      cause,
    });
  }
}
