import { createEngine } from '@isobit/engine';
import { checkEngine } from './src/random/index.ts';
const [backend = 'cpu', runs = '50', seed = '1', size = '10', opts = '{}'] = process.argv.slice(2);
const engine = await createEngine({ backend, onWarning() {}, ...JSON.parse(opts) } as never);
const t = performance.now();
try {
  await checkEngine(engine, { runs: +runs, seed: +seed, size: +size, wide: true });
  console.log('ok', (performance.now() - t) | 0);
} catch (e: any) {
  console.log(e.message.slice(0, 5000), (e.cause ?? e).stack.slice(0, 1500));
}
await engine.dispose();
