/** From points as users keep them to radians, point by point. */
import { DeviceBuffer, pause } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { checkChoice, checkFinite } from './checks.ts';
import { product, quotient, turnsFrom } from './pairs.ts';
import type { Precision } from './precision.ts';
import type { Coordinates, Placed } from './spread/fold.ts';
import { countPoints } from './spread/sorted-points.ts';

export type HostCoordinates = Float32Array | Float64Array;
/** Point by point, or an array for each axis. Complex numbers are points of two axes. */
export type Points<List extends Coordinates = Coordinates> = List | readonly HostCoordinates[];
/** One period is 2π radians, 1 cycle, or as many pixels as the axis has modes. */
export type Units = 'radians' | 'cycles' | 'pixels';

export const UNITS: readonly Units[] = ['radians', 'cycles', 'pixels'];

export function pointByPoint<List extends Coordinates>(
  what: string,
  points: Points<List>,
  dimensions: number,
): List | HostCoordinates {
  if (!Array.isArray(points) || points.some((axis) => !ArrayBuffer.isView(axis)))
    return points as List;
  const axes = points as HostCoordinates[];
  const counts = axes.map((axis) => countPoints(what, axis, 1));
  if (axes.length !== dimensions || counts.some((count) => count !== counts[0])) {
    throw new InputError(
      `${what}: expected ${dimensions} axes of one length, not lengths of [${counts.join(', ')}]`,
    );
  }
  if (dimensions === 1) return axes[0];
  const Holder = axes.every((axis) => axis.BYTES_PER_ELEMENT === 4) ? Float32Array : Float64Array;
  const joined = new Holder(dimensions * counts[0]);
  axes.forEach((axis, which) => {
    for (let point = 0; point < axis.length; point++)
      joined[dimensions * point + which] = axis[point];
  });
  return joined;
}

interface Sampled {
  readonly points: Points;
  readonly units?: Units;
}

/** Points in radians stay as they are. `convert` gets the others, with each axis's period. */
async function converted<Converted>(
  { points, units = 'radians' }: Sampled,
  modes: readonly number[],
  signal: AbortSignal | undefined,
  convert: (given: HostCoordinates, periods: readonly number[]) => Converted,
): Promise<{ points: Coordinates | Converted; count: number }> {
  checkChoice('units', units, UNITS);
  await pause(signal);
  const list = pointByPoint('points', points, modes.length);
  const count = countPoints('points', list, modes.length);
  if (units === 'radians') return { points: list, count };
  const given = list instanceof DeviceBuffer ? await list.read({ signal }) : list;
  checkFinite('points', given, modes.length);
  return { points: convert(given, units === 'cycles' ? modes.map(() => 1) : modes), count };
}

function toRadians(given: HostCoordinates, periods: readonly number[]): Float64Array {
  const radians = new Float64Array(given.length);
  periods.forEach((period, axis) => {
    // The remainder is exact, so a far point loses nothing.
    for (let at = axis; at < given.length; at += periods.length)
      radians[at] = ((given[at] % period) / period) * (2 * Math.PI);
  });
  return radians;
}

/** Radians would round, and a high mode multiplies that past a double's tolerance. */
function toTurns(given: HostCoordinates, periods: readonly number[]): Placed {
  const rates = periods.map((period) => quotient([1, 0], [period, 0]));
  return turnsFrom(given.length, (at) => {
    const axis = at % periods.length;
    return product([given[at] % periods[axis], 0], rates[axis]);
  });
}

export const inRadians = (
  problem: Sampled,
  modes: readonly number[],
  signal: AbortSignal | undefined,
): Promise<{ points: Coordinates; count: number }> => converted(problem, modes, signal, toRadians);

export const placedFor = (
  precision: Precision,
  problem: Sampled,
  modes: readonly number[],
  signal: AbortSignal | undefined,
): Promise<{ points: Placed; count: number }> =>
  converted(problem, modes, signal, precision === 'double' ? toTurns : toRadians);
