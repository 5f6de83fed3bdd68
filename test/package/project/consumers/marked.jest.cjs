const { createEngine } = require('isobit');
const { kernel, output, u32 } = require('isobit/lang');

test('a marked function runs', async () => {
  const odd = kernel('odd', { out: output(u32) }, (_, i) => {
    'use kernel';
    return { out: 2 * i + 1 };
  });
  const engine = await createEngine({ backend: 'cpu' });
  expect(await engine.run(odd, 3, {}).out.read()).toEqual(Uint32Array.of(1, 3, 5));
}, 120_000);
