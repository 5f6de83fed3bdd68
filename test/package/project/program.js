const BROWSER_GLOBALS = [
  'window',
  'document',
  'self',
  'OffscreenCanvas',
  'GPUBufferUsage',
  'navigator',
];
const isNode = !('Deno' in globalThis);

for (const name of isNode ? BROWSER_GLOBALS : []) {
  Object.defineProperty(globalThis, name, {
    configurable: true,
    get() {
      throw new Error(`${name} was touched`);
    },
  });
}
await import('./every-subpath.js');
for (const name of isNode ? BROWSER_GLOBALS : []) delete globalThis[name];

const { createEngine, kernel, output, u32 } = await import('isobit');
const squares = kernel('squares', { out: output(u32) }, (_, i) => ({ out: i.mul(i) }));
// It is never disposed of, and the program must exit all the same.
const engine = await createEngine({ backend: process.argv[2], threads: 2 });
const { out } = engine.run(squares, engine.info.backend === 'cpu' ? 1 << 24 : 1024, {});
console.log(`${engine.info.backend}: ${await out.read(1000, 1)}`);
