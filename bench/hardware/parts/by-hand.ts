/** The page's comparisons with hand-written WGSL, at sizes for a GPU. */
import { deviceName } from '../../device-name.ts';
import type { Entrant, Session } from '../../engines/entrant.ts';
import { isobit } from '../../engines/entrants/isobit.ts';
import { handWrittenWgsl } from '../../engines/entrants/wgsl.ts';
import { check, inputsOf, jobOn, perform, type Job } from '../../engines/jobs.ts';
import type { Contender } from '../../harness.ts';
import type { Part, Rig } from '../rig.ts';

/** The hand-written shaders keep to one row of workgroups, which 8M floats nearly fill. */
const jobsFor = (rig: Rig): Job[] => {
  const [floats, bodies] = [rig.size(1 << 16, 1 << 23), rig.size(256, 16_384)];
  return [
    { ...jobOn('webgpu', 'map'), title: `map of ${floats}`, lengths: [floats, floats] },
    { ...jobOn('webgpu', 'reduce'), title: `sum of ${floats}`, lengths: [floats] },
    { ...jobOn('webgpu', 'nBody'), title: `all pairs of ${bodies}`, lengths: [4 * bodies] },
    jobOn('webgpu', 'dispatch'),
  ];
};

const open = async ({ load }: Entrant): Promise<Session> => (await load('webgpu'))();

function contenderFor(
  rig: Rig,
  name: string,
  job: Job,
  session: Session,
  inputs: unknown[],
): Contender {
  return {
    name,
    async run() {
      const start = performance.now();
      // With no wait between them, so that every entrant can submit them as one.
      const queued = Array.from({ length: rig.repeats }, () => perform(job, session, inputs));
      const results = await Promise.all(queued);
      await session.settle(results.at(-1));
      for (const result of results) session.release(result);
      return (performance.now() - start) / rig.repeats;
    },
  };
}

export const besideHandWritten: Part = async (rig) => {
  const where = deviceName(await rig.open('webgpu'));
  const entrants = [isobit('exact'), isobit('fast'), ...handWrittenWgsl];
  const sessions: Session[] = [];
  for (const entrant of entrants) {
    if (entrant === handWrittenWgsl[0]) await rig.nativeGpu();
    sessions.push(await open(entrant));
  }
  for (const job of jobsFor(rig)) {
    const data = inputsOf(job);
    const [expected, contenders] = [job.expected(...data), [] as Contender[]];
    for (const [k, session] of sessions.entries()) {
      const { name } = entrants[k];
      const inputs = await Promise.all(data.map((each) => session.upload(each)));
      check(name, job, await session.read(await perform(job, session, inputs)), expected);
      contenders.push(contenderFor(rig, name, job, session, inputs));
    }
    const [exact, fast, ...peers] = await rig.race(contenders);
    const [best] = peers.toSorted((a, b) => a.medianMs - b.medianMs);
    const what = (mode: string): string => `${job.title}, ${where}: ${mode} beside WGSL by hand`;
    rig.report.speedUp(what('fast mode'), fast, best, { atLeast: 0.9 });
    rig.report.speedUp(what('exact mode'), exact, best);
  }
};

/** From before the driver loads, in a process that has not touched it. */
const opening =
  (entrant: Entrant): Part =>
  async (rig) => {
    const job = jobOn('webgpu', 'coldStart');
    const data = inputsOf(job);
    const start = performance.now();
    if (entrant.kind === 'by hand') await rig.nativeGpu();
    const session = await open(entrant);
    const inputs = await Promise.all(data.map((each) => session.upload(each)));
    const result = await session.read(await perform(job, session, inputs));
    const milliseconds = performance.now() - start;
    check(entrant.name, job, result, job.expected(...data));
    const where = deviceName(await rig.open('webgpu'));
    rig.report.figure(`${job.title}, ${where}: ${entrant.name}`, milliseconds, 'ms');
  };

export const openingIsobit = opening(isobit('exact'));
export const openingByHand = opening(handWrittenWgsl[0]);
