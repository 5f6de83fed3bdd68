/** Evaluates the editor's text. In a worker, it cannot reach the page. */
import { runOnArrays } from '@isobit/conformance/testing';
import type { Note } from '@isobit/io/host';
import { zeroedContents } from '@isobit/io/run/arrays';
import { runnable, type Binding } from '@isobit/io/run/module-kernel';
import { InputError, type Kernel } from '@isobit/ir';
import { NPY_TYPES, type NpyArray, type NpyType } from '@isobit/npy';
import * as isobit from 'isobit';
import * as lang from 'isobit/lang';
import * as wgsl from 'isobit/wgsl';
import { compileScript } from './compile-script.ts';
import type { Launch } from './launch.ts';
import { lineInScript, type Places } from './places.ts';
import { tablesOf } from './tables.ts';

/** The shape that `isobit run` would give it, if it has that many numbers of that type. */
function arrayOf(binding: Binding, values: isobit.HostArray, count: readonly number[]): NpyArray {
  const rows = tablesOf(binding.name, binding.shape, values).at(-1)?.rows ?? 0;
  const isHalves = values.constructor.name === 'Float16Array';
  for (const sides of [count, [Math.floor(rows / (binding.slot ?? 1))]]) {
    if (sides.reduce((a, b) => a * b) > values.length) continue;
    const { numbers, toArray } = zeroedContents(binding, sides);
    const isOfType = isHalves || numbers.constructor === values.constructor;
    if (isOfType && numbers.length === values.length) return toArray(values);
  }
  const dtype = values.constructor.name
    .replace(/^Big|Clamped|Array$/g, '')
    .toLowerCase() as NpyType;
  const data = isHalves ? NPY_TYPES.float16.Holder.from(values as Float32Array) : values;
  return { dtype, shape: [values.length], data: data as NpyArray['data'] };
}

function launchOf(kernel: Kernel, given: number | number[], args: Launch['args'] = {}): Launch {
  if (!Array.isArray(kernel?.body))
    throw new InputError('run() takes a kernel first, from kernel() or fromWgsl()');
  const count = [given].flat();
  if (
    count.length < 1 ||
    count.length > 3 ||
    !count.every((side) => Number.isInteger(side) && side >= 0)
  )
    throw new InputError('run() takes a count second: a whole number, or up to three in an array');
  if (kernel.host?.textures?.length)
    throw new InputError(
      'a script cannot give textures: paste WGSL by itself, and it gets fields for them',
    );
  const { bindings } = runnable('', [kernel]);
  return {
    kernel,
    count,
    args,
    async run(engine, sides) {
      const results = await runOnArrays(
        engine,
        kernel,
        Array.isArray(given) ? sides : sides[0],
        args,
      );
      return bindings
        .filter(({ name, role }) => role === 'written' && name in results)
        .map((binding) => {
          const { name, shape } = binding;
          return {
            name,
            shape,
            values: results[name],
            array: arrayOf(binding, results[name], sides),
          };
        });
    },
  };
}

export async function launchInScript(source: string, places: Places, note: Note): Promise<Launch> {
  const launches: Launch[] = [];
  const fromWgsl: typeof wgsl.fromWgsl = (shader, options) => {
    const call = places.lineOf(new Error().stack);
    const file = places.add((line) => lineInScript(source, shader, line) ?? call);
    return wgsl.fromWgsl(shader, { ...options, file });
  };
  const modules = new Map<string, object>([
    ['isobit', isobit],
    ['isobit/lang', lang],
    ['isobit/wgsl', { ...wgsl, fromWgsl }],
  ]);
  const log = (...parts: unknown[]): void => note(parts.map(String).join(' '));
  const scope = {
    ...lang,
    fromWgsl,
    run: (...given: Parameters<typeof launchOf>) => void launches.push(launchOf(...given)),
    console: { ...console, log },
    exports: {},
    require(name: string): object {
      if (modules.has(name)) return modules.get(name)!;
      throw new InputError(`cannot import "${name}" here, only ${[...modules.keys()].join(', ')}`);
    },
  };
  await compileScript(source, Object.keys(scope), places)(scope);
  if (launches.length === 1) return launches[0];
  throw new InputError(
    `expected one call of run(kernel, count, arguments), found ${launches.length}`,
  );
}
