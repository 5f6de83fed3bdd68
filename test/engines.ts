import { BACKENDS, createEngine, engineOn, seededRandom } from '@isobit/engine';
import { referenceDevice } from '@isobit/ir';
import { afterAll, beforeAll, describe } from 'vitest';
import { borrowDevice } from './lent-devices.ts';

/**
 * The back ends under test. One that cannot start fails its tests. `ISOBIT_TEST_BACKENDS` narrows
 * the list for a quick run, and may also name `reference`, the interpreter.
 */
export const backends = process.env.ISOBIT_TEST_BACKENDS?.split(',') ?? BACKENDS;

/** Whether this is `npm run test:deep`, in which tests also repeat what CI proves elsewhere. */
export const isDeep = Boolean(process.env.ISOBIT_DEEP);

/** For a case that the determinism suite, or a case beside it, already proves on the GPU back ends. */
export const takesRepeats = (backend) => isDeep || backend === 'cpu' || backend === 'reference';

/** These leave the device as it would be without them. */
const ENGINE_ONLY = [
  'profile',
  'flush',
  'softFloat',
  'strategies',
  'selfTest',
  'threads',
  'onWarning',
];

export async function openEngine(backend, options = {}) {
  if (backend === 'reference') return engineOn(referenceDevice(options), options);
  const canBorrow =
    backend !== 'cpu' && Object.keys(options).every((name) => ENGINE_ONLY.includes(name));
  if (canBorrow) return engineOn(await borrowDevice(backend), options);
  return createEngine({ backend, threads: 2, ...options });
}

/** Declares `tests` once for each back end. `setup.engine` is ready when they run. */
export const onEachBackend = (...given) => onBackends(backends, ...given);

/** The same for tests that repeat the determinism suite, which only the deep run takes to a GPU. */
export const onEachBackendIfDeep = (...given) =>
  onBackends(backends.filter(takesRepeats), ...given);

function onBackends(names, title, tests, options = {}) {
  describe.each(names)(`${title} on %s`, (backend) => {
    const setup = { backend, engine: undefined };
    beforeAll(async () => {
      setup.engine = await openEngine(backend, options);
    });
    afterAll(() => setup.engine?.dispose());
    tests(setup);
  });
}

/** A seeded source of 32-bit words. */
export function randomWords(seed) {
  const random = seededRandom(seed);
  return () => random() * 2 ** 32;
}

/** Unlike `liveBytes`, this does not fall when the collector finds what an earlier test dropped. */
export async function undisposedBytes(engine) {
  const { liveBytes, reclaimedBytes } = await engine.profile();
  return liveBytes + reclaimedBytes;
}
