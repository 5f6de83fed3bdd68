import { f32, input, kernel, output, u32 } from 'isobit';
import * as lang from 'isobit/lang';

// If the package's types fell back to `any`, there would be no error to expect.
// @ts-expect-error An integer is not a float.
kernel('mixed', { x: input(f32), out: output(u32) }, ({ x }, i) => ({ out: x.at(i) }));

lang.kernel('marked', { x: input(lang.f32x2), out: output(f32) }, ({ x }, i) => {
  'use kernel';
  // @ts-expect-error It has two lanes.
  return { out: x[i].x * x[i].z };
});
