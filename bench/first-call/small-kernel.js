// All that the smallest program does.
import { createEngine, f32, input, kernel, output } from '../../dist/node/index.js';

const engine = await createEngine();
const twice = kernel('twice', { x: input(f32), y: output(f32) }, ({ x }, i) => ({
  y: x.at(i).mul(2),
}));
const { y } = engine.run(twice, 3, { x: engine.buffer(Float32Array.of(1, 2, 3)) });
console.log(String(await y.read()));
