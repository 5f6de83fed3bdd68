/** A field for each thing that a shader takes, with a first value on which most shaders do something. */
import { isWritten } from '@isobit/io/run/textures';
import { MOST_INVOCATIONS } from '@isobit/io/run/setup';
import { settableIn } from '@isobit/io/run/uniforms';
import { InputError, lanesOf, leavesIn, type Leaf } from '@isobit/ir';
import { WgslModule, type WgslBinding, type WgslKernel } from '@isobit/wgsl';
import { fromWgsl } from 'isobit/wgsl';
import { valueOf, type Field, type Fields, type Values } from '../state/fields.ts';
import { PATTERNS } from './contents.ts';
import { SOURCE_FILE } from './places.ts';

export const [LIST, FILE] = ['listed numbers', 'a file'];

const USUAL_COUNTS = ['256', '64,64', '16,16,16'];

/** Adds a field, and gives its value. */
type Ask = (key: string, field: Field) => string;

export function sidesIn(text: string, label: string): number[] {
  const sides = text.trim().split(/\s*[,x×\s]\s*/i);
  const count = sides.map((side) => (/^\d+$/.test(side) ? Number(side) : NaN));
  if (count.length <= 3 && count.reduce((a, b) => a * b) <= MOST_INVOCATIONS) return count;
  throw new InputError(
    `${label}: expected N, X,Y or X,Y,Z, and ${MOST_INVOCATIONS} in all at most`,
  );
}

function kernelOf(source: string, ask: Ask): WgslKernel {
  const module = new WgslModule(source, SOURCE_FILE);
  const { entries } = module;
  const entry =
    entries.length > 1
      ? ask('entry', { label: 'Entry point', kind: 'menu', choices: entries, initial: entries[0] })
      : entries[0];
  const overrides = (entry ? module.overridesOf(entry) : []).flatMap(
    ({ name, type, hasDefault }) => {
      const base = { label: `${name}: ${type}`, hint: 'default' };
      const text = ask(
        `override ${name}`,
        type === 'bool'
          ? {
              ...base,
              kind: 'menu',
              choices: ['true', 'false'],
              initial: hasDefault ? undefined : 'true',
            }
          : { ...base, kind: 'text', initial: hasDefault ? undefined : '1' },
      );
      if (type !== 'bool' && !Number.isFinite(Number(text)))
        throw new InputError(`${name}: expected a number, not "${text}"`);
      return text === '' ? [] : [[name, type === 'bool' ? text === 'true' : Number(text)]];
    },
  );
  return fromWgsl(source, { file: SOURCE_FILE, entry, overrides: Object.fromEntries(overrides) });
}

/** An integer that is named like a size starts as the count, so that a check of bounds lets it through. */
function usualNumber({ path, type }: Leaf, lane: number, count: readonly number[]): number {
  const name = path.replace(/.*\./, '');
  if (type[0] === 'f' && !/size|width|height|res/i.test(name)) return 1;
  if (/offset|start|base|pad/i.test(name)) return 0;
  if (/^(h|rows)$|height/i.test(name)) return count[1] ?? 1;
  if (/^(w|cols|columns)$|width/i.test(name)) return count[0];
  if (!/^[mnk]$|size|count|len|num|dim|res/i.test(name)) return 1;
  return lanesOf(type) > 1 ? (count[lane] ?? 1) : count[0];
}

function askForUniforms(
  bindings: readonly WgslBinding[],
  count: readonly number[],
  ask: Ask,
): void {
  for (const binding of bindings) {
    const leaves = binding.role === 'uniform' ? leavesIn(binding.shape, binding.name) : [];
    for (const path of settableIn([binding])) {
      const own = leaves.filter((leaf) => `${leaf.path}.`.startsWith(`${path}.`));
      const numbers = own.flatMap((leaf) =>
        Array.from({ length: lanesOf(leaf.type) }, (_, lane) => usualNumber(leaf, lane, count)),
      );
      const type = `${own.length > 1 ? `${own.length} × ` : ''}${own[0].type}`;
      ask(`uniform ${path}`, {
        label: `${path}: ${type}`,
        kind: 'text',
        initial: numbers.join(', '),
      });
    }
  }
}

/** Where no buffer is read-only, all but the last are likely to be read too. */
function isInput(binding: WgslBinding, buffers: readonly WgslBinding[]): boolean {
  if (buffers.some(({ role }) => role === 'read')) return binding.role === 'read';
  return !binding.type.includes('atomic') && (buffers.length === 1 || binding !== buffers.at(-1));
}

function askForBuffers(bindings: readonly WgslBinding[], ask: Ask): void {
  const buffers = bindings.filter(({ role }) => role !== 'uniform');
  for (const binding of buffers) {
    const { name, type } = binding;
    const start = ask(`start ${name}`, {
      label: `${name}: ${type}`,
      kind: 'menu',
      choices: [...PATTERNS, LIST, FILE],
      initial: isInput(binding, buffers) ? PATTERNS[0] : 'zeros',
    });
    if (start === FILE) ask(`file ${name}`, { label: `${name}'s .npy or PNG`, kind: 'files' });
    else if (start === LIST)
      ask(`list ${name}`, { label: `${name}'s numbers`, kind: 'text', hint: '1, 2, 3' });
    else if (!/^(array<.*, \d+>|atomic<\w+>|\w+\d\w*(<\w+>)?)$/.test(type))
      ask(`length ${name}`, { label: `${name}'s length`, kind: 'text', hint: 'the count' });
  }
}

export interface ReadShader {
  readonly fields: Fields;
  /** Throws what kept the shader from being read. The fields that were found before that stand. */
  kernel(): WgslKernel;
}

export function readShader(source: string, values: Values): ReadShader {
  const fields: Record<string, Field> = {};
  const ask: Ask = (key, field) => valueOf((fields[key] = field), values[key]) as string;
  try {
    const kernel = kernelOf(source, ask);
    const { bindings, textures, samplers, workgroup } = kernel;
    const axes = Math.max(
      workgroup.findLastIndex((side) => side > 1),
      0,
    );
    const initial = textures.length > 0 ? undefined : USUAL_COUNTS[axes];
    const count = ask('count', {
      label: 'Invocations',
      flag: 'count',
      kind: 'text',
      initial,
      hint: initial ?? 'the texels',
    });
    askForUniforms(bindings, sidesIn(count || USUAL_COUNTS[1], 'Invocations'), ask);
    askForBuffers(bindings, ask);
    for (const texture of textures) {
      const { name } = texture;
      const start = isWritten(texture) ? 'blank' : 'a test card';
      ask(`file ${name}`, { label: `${name}'s PNG or .npy (or ${start})`, kind: 'files' });
      ask(`size ${name}`, { label: `${name}'s size`, kind: 'text' });
    }
    for (const { name } of samplers)
      ask(`sampler ${name}`, {
        label: `${name}: sampler`,
        kind: 'text',
        hint: 'linear, clamp-to-edge',
      });
    return { fields, kernel: () => kernel };
  } catch (error) {
    return {
      fields,
      kernel() {
        throw error;
      },
    };
  }
}
