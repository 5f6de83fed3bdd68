/** A scan from two NumPy files, which are told apart by their types. */
import { formatShape, readNpy } from '@isobit/npy';
import { InputError } from 'isobit';

export interface ScanData {
  readonly points: Float64Array;
  /** The complex samples of each coil. */
  readonly coils: readonly Float32Array[];
}

export async function readScan(files: readonly File[]): Promise<ScanData> {
  const arrays = [];
  for (const file of files)
    arrays.push({
      name: file.name,
      ...readNpy(new Uint8Array(await file.arrayBuffer()), file.name),
    });
  const samples = arrays.find(({ dtype }) => dtype.startsWith('complex'));
  const points = arrays.find(({ dtype }) => dtype.startsWith('float'));
  if (!samples || !points || arrays.length !== 2) {
    const found = arrays.map(({ name, dtype }) => `${name} (${dtype})`).join(', ');
    throw new InputError(
      `expected two .npy files together, real points and complex samples; found ${found}`,
    );
  }
  const count = points.data.length / 2;
  if (points.shape.length < 2 || points.shape.at(-1) !== 2 || count === 0)
    throw new InputError(`${points.name} has shape ${formatShape(points.shape)}: expected (M, 2)`);
  const tails = [points.shape.slice(0, -1), [count]];
  const fits = tails.some((tail) => String(samples.shape.slice(-tail.length)) === String(tail));
  if (!fits || samples.data.length === 0) {
    throw new InputError(
      `${points.name} has ${count} points but ${samples.name} has shape ${formatShape(samples.shape)}: expected (${count},), or (coils, ${count})`,
    );
  }
  const values = new Float32Array(samples.data as Float64Array);
  return {
    points: new Float64Array(points.data as Float64Array),
    coils: Array.from({ length: values.length / 2 / count }, (_, coil) =>
      values.subarray(2 * count * coil, 2 * count * (coil + 1)),
    ),
  };
}
