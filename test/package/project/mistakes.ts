import { f32, input, kernel, output, u32 } from 'isobit';

// If the package's types fell back to `any`, there would be no error to expect.
// @ts-expect-error An integer is not a float.
kernel('mixed', { x: input(f32), out: output(u32) }, ({ x }, i) => ({ out: x.at(i) }));
