/** What a scanner's model needs on the device. */
import { DeviceBuffer, type Engine } from '@isobit/engine';
import { f32, InputError } from '@isobit/ir';
import { batchSize } from '../batch.ts';
import { checkFinite, checkShape, classOf, onDevice } from '../checks.ts';
import { multiply, type ComplexBuffer } from '../complex.ts';
import { productOf } from '../lists.ts';
import { countPoints } from '../spread/sorted-points.ts';
import type { Trajectory } from './density.ts';

export interface Scan extends Trajectory {
  /** One for each point. The default is 1. */
  readonly weights?: Float32Array | DeviceBuffer<'f32'>;
  /** One complex image for each coil. The default is a single coil that sees everything alike. */
  readonly sensitivities?: Float32Array | ComplexBuffer;
}

export const SCAN_FIELDS = ['points', 'modes', 'weights', 'sensitivities'] as const;

/** Its buffers are copies of its own. */
export interface DeviceScan {
  readonly modes: readonly number[];
  readonly voxels: number;
  readonly count: number;
  readonly coils: number;
  readonly weights: DeviceBuffer<'f32'>;
  readonly sensitivities?: ComplexBuffer;
}

function copyOf<T extends 'f32' | 'f32x2'>(engine: Engine, of: DeviceBuffer<T>): DeviceBuffer<T> {
  const copy = engine.scratch(of.type, of.length);
  engine.copy(of, copy);
  return copy;
}

function weightsOf(engine: Engine, { weights }: Scan, count: number): DeviceBuffer<'f32'> {
  if (weights === undefined) return engine.allocate(f32, count, 1);
  const isOnDevice = weights instanceof DeviceBuffer;
  if (isOnDevice ? weights.type !== 'f32' : classOf(weights) !== 'Float32Array')
    throw new InputError('weights must be a Float32Array or a device buffer of f32');
  if (weights.length !== count)
    throw new InputError(`there are ${count} points but ${weights.length} weights`);
  if (isOnDevice) return copyOf(engine, weights);
  checkFinite('weights', weights, 1);
  return engine.buffer(weights);
}

export function uploadScan(engine: Engine, scan: Scan): DeviceScan {
  const modes = checkShape('modes', scan.modes);
  const [voxels, count] = [productOf(modes), countPoints('points', scan.points, modes.length)];
  return engine.scope(() => {
    const maps = scan.sensitivities && onDevice(engine, 'sensitivities', scan.sensitivities);
    return {
      ...{ modes, voxels, count },
      coils: maps ? batchSize('sensitivities', maps.length, voxels) : 1,
      weights: weightsOf(engine, scan, count),
      sensitivities: maps && copyOf(engine, maps),
    };
  });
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
    sum = engine.scope(() => multiply(engine, imageOf(coil), sensitivities, options));
    plus?.dispose();
  }
  return sum!;
}
