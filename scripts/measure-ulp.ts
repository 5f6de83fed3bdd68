/**
 * Measures each function's error against f64, and checks that configurations agree on every bit.
 *
 *   tsx scripts/measure-ulp.ts [--samples N] [configuration ...]
 */
import { createHash } from 'node:crypto';
import { parseArgs } from 'node:util';
import { engineOn } from '@isobit/engine';
import { input, kernel, output, u32 } from '@isobit/ir';
import { argumentsFor, DERIVED, MEASURED, worstError } from '../packages/ir/test/maths-accuracy.ts';
import { configurationsNamed } from './configurations.ts';
import { inChild, serveParent } from './in-child.ts';

interface Job {
  readonly name: string;
  /** For each of a function's ranges. */
  readonly samples: number;
}

interface Measurement {
  readonly ulps: number;
  readonly at: readonly number[];
  readonly digest: string;
}

const FUNCTIONS = [...MEASURED, ...DERIVED];
const BATCH = 250_000;

async function measure({ name, samples }: Job): Promise<Measurement[]> {
  const engine = await engineOn(await configurationsNamed([name])[0].open({}));
  const measurements: Measurement[] = [];
  for (const measured of FUNCTIONS) {
    const parameters = { a: input(u32), b: input(u32), out: output(u32) };
    const mapping = kernel(measured.name, parameters, ({ a, b }, i) => ({
      out: measured.build(a.at(i).bitcast('f32'), b.at(i).bitcast('f32')).bitcast('u32'),
    }));
    const hash = createHash('sha256');
    let worst = { ulps: 0, at: [0, 0] };
    for (let done = 0; done < samples; done += BATCH) {
      const [a, b] = argumentsFor(measured, Math.min(BATCH, samples - done), 1 + done / BATCH);
      const { out } = engine.scope(() =>
        engine.run(mapping, a.length, { a: engine.buffer(a), b: engine.buffer(b) }),
      );
      const results = await out.read();
      out.dispose();
      hash.update(results);
      const latest = worstError(measured, a, b, results);
      if (latest.ulps > worst.ulps) worst = latest;
    }
    measurements.push({ ...worst, digest: hash.digest('hex') });
  }
  await engine.dispose();
  return measurements;
}

await serveParent(measure);

const { values, positionals } = parseArgs({
  options: { samples: { type: 'string', default: '4000000' } },
  allowPositionals: true,
});
const samples = Number(values.samples);
if (!Number.isInteger(samples) || samples < 1)
  throw new Error('--samples takes a positive integer');

const reference = await measure({ name: 'cpu', samples });
FUNCTIONS.forEach(({ name, bound }, k) => {
  const { ulps, at } = reference[k];
  console.log(`${name.padEnd(11)}${ulps.toFixed(2)} ulp (bound ${bound}) at ${at.join(', ')}`);
  if (ulps > bound) process.exitCode = 1;
});
for (const configuration of configurationsNamed(positionals)) {
  const { name } = configuration;
  const measurements = await inChild<Measurement[]>(configuration, { name, samples });
  const differing = FUNCTIONS.filter((_, k) => measurements[k].digest !== reference[k].digest);
  const names = differing.map((measured) => measured.name).join(', ');
  console.log(`${name}: ${names ? `other bits for ${names}` : 'the same bits as the CPU'}`);
  if (names) process.exitCode = 1;
}
