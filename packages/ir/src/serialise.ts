import { validate } from './analysis/validate.ts';
import { InputError, IsobitError } from './errors.ts';
import { formsOf, type Kernel, type Routine } from './nodes.ts';
import { routinesIn } from './walk.ts';

const FORMAT = 'isobit-kernel';
const VERSION = 1;

/** JSON text for a kernel. Routines are listed once, callees first, and calls hold their position. */
export function serialiseKernel(kernel: Kernel): string {
  const routines = routinesIn(formsOf(kernel).flatMap(({ body }) => body));
  return JSON.stringify({ format: FORMAT, version: VERSION, routines, kernel }, (key, value) =>
    key === 'routine' ? routines.indexOf(value) : value,
  );
}

/** Reads what `serialiseKernel` wrote, without validating it. */
export function parseKernel(text: string): Kernel {
  const calls: { routine: number | Routine }[] = [];
  const stored = JSON.parse(text, (_, value) => {
    if (value?.kind === 'call') calls.push(value);
    return value;
  });
  if (stored?.format !== FORMAT) throw new InputError('this is not a serialised isobit kernel');
  if (stored.version !== VERSION) {
    throw new InputError(
      `the kernel is in format version ${stored.version}, and this release reads ${VERSION}`,
    );
  }
  for (const call of calls) call.routine = stored.routines[call.routine as number];
  return stored.kernel;
}

/** Reads and validates what `serialiseKernel` wrote. */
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
