import { checkKernel } from '@isobit/conformance/testing';
import { hazardsOf, type TypedKernel } from '@isobit/ir';
import type { Launch } from './launch.ts';
import type { Doubts } from './verdict.ts';

/** The interpreter is slow. */
const MOST_CHECKED = 1 << 14;

/** A race that only some data would cause is looked for on these data, if they are few enough. */
export function racesIn({
  kernel,
  count,
  args,
}: Launch): Pick<Doubts, 'race'> & { problems: string[] } {
  const hazards = hazardsOf(kernel);
  const problems = hazards.map(({ at, problem }) => `${at}: ${problem}`);
  if (hazards.length === 0) return { problems };
  if (hazards.some(({ isProven }) => isProven)) return { race: 'proven', problems };
  if (!args || count.reduce((a, b) => a * b) > MOST_CHECKED) return { race: 'possible', problems };
  const races = checkKernel(
    kernel as TypedKernel,
    count.length > 1 ? count : count[0],
    args as never,
  ).filter(({ kind }) => kind === 'race');
  return {
    race: races.length > 0 ? 'proven' : undefined,
    problems: races.map(({ message }) => message),
  };
}
