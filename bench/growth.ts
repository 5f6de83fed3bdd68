import { createEngine, type Engine } from '@isobit/engine';
import { race, type Contender, type Report } from './harness.ts';

/** Times a job at its usual size and at ten times that, each on two threads of an engine of its own. */
export async function reportGrowth(
  report: Report,
  what: string,
  prepare: (engine: Engine, scale: number) => Contender | Promise<Contender>,
): Promise<void> {
  const engines: Engine[] = [];
  const contenders: Contender[] = [];
  for (const scale of [1, 10]) {
    engines.push(await createEngine({ backend: 'cpu', threads: 2 }));
    contenders.push(await prepare(engines.at(-1)!, scale));
  }
  const timings = await race(contenders, { rounds: 3, warmUps: 2 });
  const [usual, large] = await Promise.all(engines.map((engine) => engine.profile()));
  const time = timings[1].medianMs / timings[0].medianMs;
  report.figure(`${what}: time`, time, '×', { atMost: 13 }, timings);
  report.figure(`${what}: peak device memory`, large.peakBytes / usual.peakBytes, '×', {
    atMost: 11,
  });
  await Promise.all(engines.map((engine) => engine.dispose()));
}
