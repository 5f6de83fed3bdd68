/** What `nufft` and `reconstruct` share. */
import { modesIn } from '@isobit/io/nufft/points';
import { InputError, LimitError } from '@isobit/ir';
import { UNITS } from '@isobit/nufft';
import { InvalidArgumentError, Option } from 'commander';
import { note } from '../terminal.ts';

export function parseModes(text: string): number[] {
  const modes = modesIn(text);
  if (modes) return modes;
  throw new InvalidArgumentError('Expected one to three whole numbers from 1 up, such as 256,256.');
}

export const pointsOption = (): Option =>
  new Option(
    '--points <file...>',
    'coordinates of shape (M, D), complex numbers, or an array for each axis',
  ).makeOptionMandatory();

export const unitsOption = (fallback: string): Option =>
  new Option(
    '--units <name>',
    `of the points (default: pixels in a .cfl, otherwise ${fallback})`,
  ).choices(UNITS);

/** Shows each warning once, and keeps them for the JSON. */
export function collectWarnings(): { warnings: string[]; onWarning(message: string): void } {
  const warnings: string[] = [];
  return {
    warnings,
    onWarning(message) {
      if (warnings.includes(message)) return;
      warnings.push(message);
      note(message, 'isobit: warning: ');
    },
  };
}

/** A grid that no back end can hold comes of the modes or targets that were given, so it is bad input. */
export function blameTheInput(error: Error): never {
  throw error instanceof LimitError ? new InputError(error.message) : error;
}
