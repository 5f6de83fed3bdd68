import { validate } from './analysis/validate.ts';
import { InputError, IsobitError } from './errors.ts';
import { formsOf, type Kernel, type Memory, type Routine } from './nodes.ts';
import { elementShapeOf, type Shape } from './shapes.ts';
import { routinesIn } from './walk.ts';

const FORMAT = 'isobit-kernel';
/** Version 2 adds `normalFloats`, and the shape of a buffer's elements. */
const VERSION = 2;

/** JSON text for a kernel. Routines are listed once, callees first, and calls hold their position. */
export function serialiseKernel(kernel: Kernel): string {
  if (!Array.isArray(kernel?.body)) throw new InputError('serialiseKernel() takes a kernel');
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
  if (stored.version !== 1 && stored.version !== VERSION) {
    throw new InputError(
      `the kernel is in format version ${stored.version}, and this release reads 1 to ${VERSION}`,
    );
  }
  for (const call of calls) call.routine = stored.routines[call.routine as number];
  return stored.version === 1 ? withShapes(stored.kernel) : stored.kernel;
}

/** Version 1 has the shapes of elements only in a shader's bindings, and none for the builder's. */
function withShapes(kernel: Kernel & { bindings?: { name: string; shape: Shape }[] }): Kernel {
  const shaped = (memory: Memory): Memory => {
    const binding = kernel.bindings?.find(({ name }) => name === memory.name);
    const shape = binding && elementShapeOf(binding.shape);
    return shape && memory.space === 'buffer' ? { ...memory, shape } : memory;
  };
  return { ...kernel, memories: kernel.memories.map(shaped) };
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
