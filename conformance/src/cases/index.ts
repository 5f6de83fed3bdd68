import { InputError } from '@isobit/ir';
import type { Area } from '../suite/case.ts';
import { doubles } from './doubles.ts';
import { fft } from './fft.ts';
import { attraction } from './attraction.ts';
import { forest } from './forest.ts';
import { layout } from './layout.ts';
import { stitch } from './stitch.ts';
import { sparse } from './sparse.ts';
import { kernels } from './kernels.ts';
import { knownFaults } from './known-faults.ts';
import { maths } from './maths.ts';
import { narrow } from './narrow.ts';
import { nufft } from './nufft.ts';
import { operations } from './operations.ts';
import { order } from './order.ts';
import { primitives } from './primitives.ts';
import { splats } from './splats.ts';
import { textures } from './textures.ts';
import { wgsl } from './wgsl.ts';
import { wide } from './wide.ts';

/** The whole suite. */
export const AREAS: readonly Area[] = [
  // One line for each area.
  operations,
  maths,
  wide,
  kernels,
  knownFaults,
  narrow,
  primitives,
  fft,
  forest,
  stitch,
  sparse,
  layout,
  attraction,
  nufft,
  doubles,
  splats,
  wgsl,
  order,
  textures,
];

/** The areas with these names, or all of them if there are no names. */
export function areasNamed(names: readonly string[]): readonly Area[] {
  const known = AREAS.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new InputError(`unknown area "${unknown}": expected ${known.join(', ')}`);
  return AREAS.filter(({ name }) => names.length === 0 || names.includes(name));
}
