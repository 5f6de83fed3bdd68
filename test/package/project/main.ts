import { createEngine, f32, input, kernel, output, uniform, type BackendName } from 'isobit';

const saxpy = kernel(
  'saxpy',
  { a: uniform(f32), x: input(f32), y: input(f32), out: output(f32) },
  ({ a, x, y }, i) => ({ out: a.mul(x.at(i)).add(y.at(i)) }),
);

async function main(): Promise<string> {
  const backend = new URLSearchParams(location.search).get('backend') as BackendName;
  const engine = await createEngine({ backend, threads: 2 });
  const [x, y] = [Float32Array.of(1, 2), Float32Array.of(10, 20)].map((v) => engine.buffer(v));
  // Enough for the CPU to start its workers, whose script then counts too.
  const count = backend === 'cpu' ? 1 << 24 : 2;
  const result = await engine.run(saxpy, count, { a: 2, x, y }).out.read(0, 2);
  return `${engine.info.backend}: ${result.join(' ')}`;
}

document.querySelector('output')!.value = await main().catch(String);
