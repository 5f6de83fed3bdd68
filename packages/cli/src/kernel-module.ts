import { InputError, validate, type Kernel } from '@isobit/ir';
import { pathToFileURL } from 'node:url';

/** The module may have its own copy of isobit, so a kernel is known by its shape. */
function isKernel(value: unknown): value is Kernel {
  const { uniforms, memories, body } = (value ?? {}) as Partial<Kernel>;
  return [uniforms, memories, body].every(Array.isArray);
}

async function exportsOf(file: string): Promise<Record<string, unknown>> {
  const { register } = await import('@isobit/transform/register');
  register();
  try {
    const module = await import(pathToFileURL(file).href);
    // CommonJS gives all its exports as the default one.
    return isKernel(module.default) ? module : { ...module.default, ...module };
  } catch (cause) {
    const { code, message = String(cause) } = cause as NodeJS.ErrnoException;
    const problem =
      code === 'ERR_UNKNOWN_FILE_EXTENSION'
        ? 'this Node cannot load TypeScript. Compile it first, or set NODE_OPTIONS="--import tsx"'
        : message;
    throw new InputError(`${file}: ${problem}`, { cause });
  }
}

/** The kernels that a JavaScript module exports, or the one with the name `entry`. It runs the module. */
export async function kernelsInModule(file: string, entry?: string): Promise<Kernel[]> {
  const found = Object.entries(await exportsOf(file)).filter((pair): pair is [string, Kernel] =>
    isKernel(pair[1]),
  );
  if (found.length === 0)
    throw new InputError(`${file} exports no kernel: export what kernel() or fromWgsl() returns`);
  const named = (name: (pair: [string, Kernel]) => string): [string, Kernel] | undefined =>
    found.find((pair) => name(pair) === entry);
  const chosen = named(([key]) => key) ?? named(([, { name }]) => name);
  if (entry !== undefined && !chosen) {
    const names = found.map(([key]) => key).join(', ');
    throw new InputError(`${file} exports no kernel "${entry}", only ${names}`);
  }
  const kernels = [...new Set((chosen ? [chosen] : found).map(([, kernel]) => kernel))];
  kernels.forEach((kernel) => validate(kernel));
  return kernels;
}
