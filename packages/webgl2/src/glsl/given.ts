/**
 * All of a pass's numbers arrive in one array of words, `given`, which takes one call to set. The first
 * is always zero. Each buffer then has its words, its length and its start if it is packed, and the
 * kernel's uniforms come last.
 */
import { lanesOf, withScalar, type Type } from '@isobit/ir';
import { bitcast, LANES, typeName } from './values.ts';

export const givenAt = (binding: number): number => 1 + 3 * binding;

/** Variables that a fragment copies from the array once. A driver may reload a uniform at each use. */
export class Given {
  readonly declarations: string[] = [];
  readonly copyLines: string[] = [];

  add(name: string, first: number, type: Type = 'u32'): void {
    const words = withScalar(type, 'u32');
    const lanes = Array.from(
      { length: lanesOf(type) },
      (_, k) => `given[${(first + k) >> 2}].${LANES[(first + k) & 3]}`,
    );
    const value = words === 'u32' ? lanes[0] : `${typeName(words)}(${lanes.join(', ')})`;
    this.declarations.push(`${typeName(type)} ${name};`);
    this.copyLines.push(`${name} = ${bitcast(value, words, type)};`);
  }
}
