/** What a scanner's model needs on the device. */
import { checkPlain, DeviceBuffer, type Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { batchSize } from '../batch.ts';
import { checkFinite, checkShape, classOf, onDevice } from '../checks.ts';
import { multiply, type ComplexBuffer } from '../complex.ts';
import { productOf } from '../lists.ts';
import { inRadians } from '../points.ts';
import { orRelease } from '../release.ts';
import { toUnitLevel, type Levelled } from '../scaling.ts';
import type { Coordinates } from '../spread/fold.ts';
import type { Trajectory } from './density.ts';

export interface Scan extends Trajectory {
  /** One for each point. The default is 1. */
  readonly weights?: Float32Array | DeviceBuffer<'f32'>;
  /** One complex image for each coil. The default is a single coil that sees everything alike. */
  readonly sensitivities?: Float32Array | ComplexBuffer;
}

export const SCAN_FIELDS = ['points', 'modes', 'units', 'weights', 'sensitivities'] as const;

/** Its weights and maps are copies of its own, at the unit level. */
export interface DeviceScan {
  readonly points: Coordinates;
  readonly modes: readonly number[];
  readonly voxels: number;
  readonly count: number;
  readonly coils: number;
  readonly weights: Levelled<'f32'>;
  readonly sensitivities?: Levelled;
  dispose(): void;
}

export async function uploadLevelled(
  engine: Engine,
  what: string,
  given: Float32Array | ComplexBuffer,
  signal: AbortSignal | undefined,
): Promise<Levelled> {
  const buffer = onDevice(engine, what, given);
  return toUnitLevel(engine, what, buffer, signal).finally(
    () => buffer !== given && buffer.dispose(),
  );
}

async function uploadWeights(
  engine: Engine,
  { weights }: Scan,
  count: number,
  signal: AbortSignal | undefined,
): Promise<Levelled<'f32'>> {
  const given = weights ?? new Float32Array(count).fill(1);
  const isOnDevice = given instanceof DeviceBuffer;
  if (isOnDevice ? given.type !== 'f32' : classOf(given) !== 'Float32Array')
    throw new InputError('weights must be a Float32Array or a device buffer of f32');
  checkPlain('weights', given);
  if (given.length !== count)
    throw new InputError(`there are ${count} points but ${given.length} weights`);
  if (isOnDevice) return toUnitLevel(engine, 'weights', given, signal);
  checkFinite('weights', given, 1);
  const buffer = engine.buffer(given);
  return toUnitLevel(engine, 'weights', buffer, signal).finally(() => buffer.dispose());
}

export async function uploadScan(
  engine: Engine,
  scan: Scan,
  signal: AbortSignal | undefined,
): Promise<DeviceScan> {
  const modes = checkShape('modes', scan.modes);
  const { points, count } = await inRadians(scan, modes, signal);
  const voxels = productOf(modes);
  const weights = await uploadWeights(engine, scan, count, signal);
  let sensitivities: Levelled | undefined;
  const dispose = (): void => [weights, sensitivities].forEach((part) => part?.dispose());
  return orRelease(async () => {
    if (scan.sensitivities)
      sensitivities = await uploadLevelled(engine, 'sensitivities', scan.sensitivities, signal);
    const coils = batchSize('sensitivities', sensitivities?.values.length ?? voxels, voxels);
    return { points, modes, voxels, count, coils, weights, sensitivities, dispose };
  }, dispose);
}

/** The sum over the coils of each one's image times its conjugate sensitivity. */
export function combineCoils(
  engine: Engine,
  { coils, voxels, sensitivities }: DeviceScan,
  imageOf: (coil: number) => ComplexBuffer,
): ComplexBuffer {
  if (!sensitivities) return imageOf(0);
  let sum: ComplexBuffer | undefined;
  for (let coil = 0; coil < coils; coil++) {
    const plus = sum;
    const options = { from: coil * voxels, conjugate: true, plus };
    sum = engine.scope(() => multiply(engine, imageOf(coil), sensitivities.values, options));
    plus?.dispose();
  }
  return sum!;
}
