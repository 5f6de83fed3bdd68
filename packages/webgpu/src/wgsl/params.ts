/**
 * What a shader is told of its dispatch. Group 0, binding 0 is `params`: the count, a zero, the
 * uniforms, and each buffer's length. Group 1 has the buffers in the kernel's order, page by page,
 * then any pools, and then `launch`, which holds the count when that lives on the device.
 */
import { buffersOf, lanesOf, Names, type Kernel, type Type } from '@isobit/ir';
import type { Arrangement } from './arrangement.ts';
import { isKeyword } from './reserved.ts';
import { typeName } from './spelling.ts';

export interface Field {
  readonly name: string;
  readonly type: Type;
  /** In words. */
  readonly offset: number;
}

/** The uniform block of one dispatch. It starts with the count, and the guard's zero. */
export interface Params {
  readonly fields: readonly Field[];
  /** Each buffer's length, in elements. */
  readonly lengths: readonly Field[];
  /** Where each pooled buffer starts in its pool, by slot. */
  readonly bases: ReadonlyMap<number, Field>;
  readonly uniforms: readonly Field[];
  /** A whole number of 16 bytes. */
  readonly words: number;
}

/** Where a slice's block holds the number of its first workgroup. */
export const FIRST_GROUP_WORD = 2;

export function paramsOf(kernel: Kernel, { regions, launch }: Arrangement): Params {
  const names = new Names(isKeyword);
  const fields: Field[] = [];
  let end = 0;
  const add = (name: string, type: Type = 'u32'): Field => {
    const alignment = lanesOf(type) === 3 ? 4 : lanesOf(type);
    const offset = Math.ceil(end / alignment) * alignment;
    end = offset + lanesOf(type);
    fields.push({ name: names.claim(name), type, offset });
    return fields.at(-1)!;
  };
  add('count');
  add('zero');
  if (launch === 'slice') add('first_group');
  const buffers = buffersOf(kernel);
  const pooled = regions.flatMap(({ slots }) => (slots.length > 1 ? slots : []));
  const uniforms = kernel.uniforms.map(({ name, type }) => add(name, type));
  const lengths = buffers.map(({ name }) => add(`${name}_length`));
  const bases = new Map(pooled.map((slot) => [slot, add(`${buffers[slot].name}_base`)]));
  return { fields, lengths, bases, uniforms, words: Math.ceil(end / 4) * 4 };
}

export function paramsText({ fields }: Params): string {
  const members = fields.map(({ name, type }) => `  ${name}: ${typeName(type)},`);
  return ['struct Params {', ...members, '}'].join('\n');
}
