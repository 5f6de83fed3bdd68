/** Runs a library's programs on one `navigator.gpu`, and compares what several have given. */
import { install, profileOf } from '../../src/index.ts';

export const DAWN = 'Dawn';

/** Dawn crashes if its instance is collected before its devices. */
let dawn;

async function installTarget(target, onWarning) {
  delete globalThis.navigator?.gpu;
  const backend = target === DAWN ? 'cpu' : target;
  await install({ backend, onWarning, threads: 2, selfTest: false });
  if (target !== DAWN) return;
  const { create, globals } = await import('webgpu');
  Object.assign(globalThis, globals);
  navigator.gpu = dawn ??= create([]);
}

/**
 * `library` gives its `device` and its `programs`, each of which gives a list of typed arrays. An
 * outcome has those or the `error`, with our `warnings` and the dispatches that went `onCpu`.
 */
export async function outcomesOn(target, library, onOutcome = () => {}) {
  const warnings = [];
  await installTarget(target, (message) => warnings.push(message));
  const { device, programs } = await library();
  const outcomes = {};
  for (const [name, program] of Object.entries(programs)) {
    device.pushErrorScope('validation');
    const outcome = await program().then(
      (arrays) => ({ arrays: arrays.map((array) => array.slice()) }),
      (error) => ({ arrays: [], error: error.message }),
    );
    const invalid = await device.popErrorScope();
    const onCpu = target === DAWN ? [] : (await profileOf(device, { reset: true })).onCpu;
    outcomes[name] = { error: invalid?.message, ...outcome, onCpu, warnings: warnings.splice(0) };
    onOutcome(name, outcomes[name]);
  }
  device.destroy();
  return outcomes;
}

const bitsOf = ({ arrays }) =>
  arrays.map((each) => Buffer.from(each.buffer).toString('hex')).join();

/** WGSL lets a driver fuse operations and approximate functions, so floats are only near Dawn's. */
const TOLERANCE = 1e-4;

function differenceFrom(expected, { arrays }) {
  const lengthsOf = (all) => all.map(({ length }) => length).join();
  if (lengthsOf(arrays) !== lengthsOf(expected.arrays)) return 'its lengths are not those of Dawn';
  if (!expected.arrays.some((array) => array.some(Boolean))) return 'Dawn gives only zeros';
  for (const [position, array] of expected.arrays.entries()) {
    const slack = array instanceof Float32Array ? TOLERANCE : 0;
    const own = arrays[position];
    const isNear = (value, k) => Math.abs(own[k] - value) <= slack * Math.max(1, Math.abs(value));
    const at = array.findIndex((value, k) => !isNear(value, k));
    if (at >= 0) return `array ${position} has ${own[at]} at ${at}, and Dawn has ${array[at]}`;
  }
  return undefined;
}

/** What is wrong with one program's outcomes, which are given by target. */
export function faultsOf({ [DAWN]: expected, ...ours }) {
  if (expected.error) return [`${DAWN}: ${expected.error}`];
  const [first] = Object.keys(ours);
  return Object.entries(ours).flatMap(([target, outcome]) =>
    [
      outcome.error ?? differenceFrom(expected, outcome),
      bitsOf(outcome) !== bitsOf(ours[first]) && `its bits are not those of ${first}`,
      ...outcome.warnings.filter((message) => !/on the CPU/.test(message)),
    ].flatMap((fault) => (fault ? `${target}: ${fault}` : [])),
  );
}

/** Numbers in `[low, high)` that are the same everywhere. */
export function numbers(length, seed = 1, low = -1, high = 1) {
  return Float32Array.from({ length }, (_, k) => {
    const mixed = Math.imul(k + 1 + 7919 * seed, 0x9e3779b1);
    return low + ((high - low) * (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 8)) / 2 ** 24;
  });
}
