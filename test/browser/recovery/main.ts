import { withRecovery } from 'isobit';
import { beforeEachWait, jobs } from '../../jobs.ts';

/** The latest that the engine opened for itself. */
let device, context;
const { requestDevice } = GPUAdapter.prototype;
GPUAdapter.prototype.requestDevice = async function (...args) {
  return (device = await requestDevice.apply(this, args));
};
for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
  const { getContext } = prototype;
  prototype.getContext = function (...args) {
    return (context = getContext.apply(this, args));
  };
}

const LOSE = {
  webgpu: () => device.destroy(),
  webgl2: () => context.getExtension('WEBGL_lose_context').loseContext(),
};

/** Runs a job whose first device is lost just before its wait number `at`. */
async function runJob(name, options, at) {
  const recoveries = [];
  const onRecovery = ({ error, from, to }) => recoveries.push(`${error.name}: ${from} to ${to}`);
  async function attempt(engine, checkpoints) {
    const { backend } = engine.info;
    if (recoveries.length === 0) beforeEachWait(engine, (wait) => wait === at && LOSE[backend]());
    return { digest: await jobs[name](engine, checkpoints), backend, recoveries };
  }
  return withRecovery(attempt, { ...options, selfTest: false, onRecovery });
}

Object.assign(globalThis, { runJob });
