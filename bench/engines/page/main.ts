/** What the engine benchmarks call in their page. One page serves one API. */
import type { BackendName } from '@isobit/ir';
import { race, type Contender, type Timing } from '../../harness.ts';
import type { Entrant, Session } from '../entrant.ts';
import { handWrittenGlsl } from '../entrants/glsl.ts';
import { gpuJs } from '../entrants/gpu-js.ts';
import { isobit } from '../entrants/isobit.ts';
import { jaxJs } from '../entrants/jax.ts';
import { tensorFlow } from '../entrants/tensorflow.ts';
import { handWrittenWgsl } from '../entrants/wgsl.ts';
import { check, inputsOf, jobOn, perform, type Job, type JobName } from '../jobs.ts';
import { trafficOf, watchBindGroups, type Traffic } from './traffic.ts';

const ENTRANTS = [
  isobit('exact'),
  isobit('fast'),
  gpuJs,
  tensorFlow,
  jaxJs,
  ...handWrittenWgsl,
  handWrittenGlsl,
];

/** An entrant this many times slower than the best of its kind cannot matter, and is timed once. */
const HOPELESS = 8;

const sessions = new Map<Entrant, Session>();
/** Those of the job that was last timed. */
let contenders: Contender[] = [];

const entrantsOn = (api: BackendName): Entrant[] =>
  ENTRANTS.filter(({ apis }) => apis.includes(api));

/** Uploads the inputs, and checks a first result. */
async function prepare(
  name: string,
  job: Job,
  session: Session,
  data: Float32Array<ArrayBuffer>[],
  expected: ArrayLike<number>,
): Promise<Contender> {
  const inputs: unknown[] = [];
  for (const each of data) inputs.push(await session.upload(each));
  const first = await perform(job, session, inputs);
  check(name, job, await session.read(first), expected);
  session.release(first);
  return {
    name,
    async run() {
      const result = await perform(job, session, inputs);
      await session.settle(result);
      session.release(result);
    },
  };
}

const calls = {
  entrants: (api: BackendName): Pick<Entrant, 'name' | 'kind'>[] =>
    entrantsOn(api).map(({ name, kind }) => ({ name, kind })),

  /** Opens every entrant, and names the driver. */
  async open(api: BackendName): Promise<string> {
    if (api === 'webgpu') watchBindGroups();
    for (const entrant of entrantsOn(api)) sessions.set(entrant, await (await entrant.load(api))());
    return sessions.get(ENTRANTS[0])!.adapter!;
  },

  /** Leaves out the entrants that lack the operation. */
  async time([api, name]: [BackendName, JobName]): Promise<Timing[]> {
    const job = jobOn(api, name);
    const data = inputsOf(job);
    const expected = job.expected(...data);
    const able = [...sessions].filter(([, session]) => session[job.operation]);
    contenders = [];
    for (const [entrant, session] of able)
      contenders.push(await prepare(entrant.name, job, session, data, expected));
    const trials = await race(contenders, { rounds: 1, warmUps: 1 });
    const isHopeless = (k: number): boolean =>
      trials.some(
        ({ medianMs }, other) =>
          able[other][0].kind === able[k][0].kind && HOPELESS * medianMs < trials[k].medianMs,
      );
    const close = contenders.filter((_, k) => !isHopeless(k));
    return [
      ...(await race(close, { rounds: 9, warmUps: 1 })),
      ...trials.filter((_, k) => isHopeless(k)),
    ];
  },

  /** What one entrant asks of WebGPU, for the job that was last timed. */
  traffic: (name: string): Promise<Traffic> =>
    trafficOf(contenders.find((each) => each.name === name)!.run),

  /** For a fresh page. The entrant's own script is loaded before the clock starts. */
  async coldStart([api, name]: [BackendName, string]): Promise<number> {
    const job = jobOn(api, 'coldStart');
    const data = inputsOf(job);
    const expected = job.expected(...data);
    const open = await ENTRANTS.find((entrant) => entrant.name === name)!.load(api);
    const start = performance.now();
    await prepare(name, job, await open(), data, expected);
    return performance.now() - start;
  },
};

export type Calls = typeof calls;

Object.assign(window, { calls });
