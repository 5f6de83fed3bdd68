/** A pipeline's `constants`, as values for its shader's overrides. */
import type { WgslModule } from '@isobit/wgsl';
import { refuse } from '../base/errors.ts';
import type { Overrides } from './shader.ts';

const RANGES: Readonly<Record<string, readonly [least: number, most: number]>> = {
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u32: [0, 2 ** 32 - 1],
  f32: [-3.4028234663852886e38, 3.4028234663852886e38],
  f16: [-65504, 65504],
};

/** Those that the entry point uses, by name. */
export function overridesFor(
  reflection: WgslModule,
  entry: string,
  constants: ReadonlyMap<string, number>,
): Overrides {
  const values = new Map<string, number>();
  for (const [key, given] of constants) {
    const { name, type } =
      reflection.overrides.find((each) => String(each.id ?? each.name) === key) ??
      refuse(`the shader has no override ${JSON.stringify(key)}; one with an @id goes by that`);
    values.set(name, converted(key, type, given));
  }
  const used = reflection.overridesOf(entry).flatMap(({ name, hasDefault }) => {
    if (values.has(name)) return [[name, values.get(name)!]];
    return hasDefault ? [] : refuse(`the override '${name}' has no default, so it needs a value`);
  });
  return Object.fromEntries(used);
}

function converted(key: string, type: string, given: number): number {
  if (type === 'bool') return Number(given !== 0);
  const value = type[0] === 'f' ? Math.fround(given) : Math.trunc(given) || 0;
  const [least, most] = RANGES[type];
  if (value < least || value > most)
    refuse(`the override ${key} is ${type}, which cannot hold ${given}`);
  return value;
}
