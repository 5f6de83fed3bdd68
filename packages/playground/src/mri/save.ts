/** The files of `isobit reconstruct`. */
import { arrayOf, cflOf, pngOf } from '@isobit/io/nufft/write';
import { writeNpy, writeNpz } from '@isobit/npy';
import { saved, zipped, type Saved } from '../worker/saved.ts';
import type { IMAGE_FILES } from './fields.ts';
import type { ComplexImage } from './task.ts';

export function saveImage(
  { data, ...layout }: ComplexImage,
  name: keyof typeof IMAGE_FILES,
): Promise<Saved> {
  return saved(name, () => {
    if (name === 'image.npy') return writeNpy(arrayOf(data, layout));
    if (name === 'image.npz') return writeNpz({ arr_0: arrayOf(data, layout) });
    if (name === 'image.png') return pngOf(data, layout.shape);
    const { header, bytes } = cflOf(data, layout);
    return zipped(
      new Map([
        ['image.hdr', new TextEncoder().encode(header)],
        ['image.cfl', bytes],
      ]),
    );
  });
}
