const work = require('./work.cjs');

test.each(process.env.BACKENDS.split(' '))(
  'a kernel runs on %s',
  async (backend) => {
    const outcome = await work(require('isobit'), backend);
    expect(outcome).toMatchObject({ isRight: true, onCallingThread: undefined });
    expect(outcome.digestOfAbc).toMatch(/^ba7816bf8f01cfea/);
  },
  120_000,
);

test('every subpath loads, and they share one engine', async () => {
  const { exports } = require('isobit/package.json');
  for (const [path, { require: file }] of Object.entries(exports))
    if (file && !path.endsWith('auto')) require(`isobit${path.slice(1)}`);
  const engine = await require('isobit').createEngine({ backend: 'cpu' });
  const { keys } = require('isobit/primitives').sort(
    engine,
    engine.buffer(Uint32Array.of(3, 1, 2)),
  );
  expect(await keys.read()).toEqual(Uint32Array.of(1, 2, 3));
}, 120_000);
