import { readNpy } from '@isobit/npy';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { sharedData } from '../../../test/shared-data.ts';
import { nufft } from '../src/index.ts';
import { relativeError } from './helpers.ts';

const folder = sharedData('nufft');

/** Transforms with FINUFFT's answers in double precision, and its errors in single. */
export const goldenCases = folder
  ? JSON.parse(readFileSync(join(folder, 'cases.json'), 'utf8'))
  : [];
export const TOLERANCES = ['1e-2', '1e-4', '1e-6'];

/** Checks the error, and gives the result. */
export async function runGolden(engine, { name, type, modes, sign, finufftSingleError }, eps) {
  const load = (file) => readNpy(readFileSync(join(folder, name, `${file}.npy`)));
  const { data: points, shape } = load('points');
  const ends =
    type === 3 ? { targets: load('targets').data, dimensions: shape[1] ?? 1 } : { modes };
  const input = { type, points, values: load('values').data, ...ends };
  const result = await nufft(engine, input, { tolerance: Number(eps), sign });
  const error = relativeError(result, load('expected').data);
  const message = `${name} at ${eps}, where FINUFFT has ${finufftSingleError[eps]}`;
  expect(error, message).toBeLessThanOrEqual(Number(eps));
  return result;
}
