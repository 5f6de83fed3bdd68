import { createEngine, f32, kernel, output, range, u32, variable } from 'isobit';
import { exportBuffer } from 'isobit/interop';
import { openOwner } from './owners.ts';

const churn = kernel('churn', { out: output(u32) }, (_, i) => {
  const state = variable(i);
  range(0, 1000, (round) => state.set(state.mul(1664525).xor(state.shr(7)).add(round)));
  return { out: state };
});

const outcomeOf = async (act) => {
  try {
    await act();
    return 'resolved';
  } catch (error) {
    return error.name;
  }
};

/** Loses the device under work of every kind, and then tries some more. */
export async function afterLoss(api) {
  const owner = await openOwner(api);
  const engine = await createEngine({ ...owner.sharing, profile: true });
  const program = engine.record(() => engine.run(churn, 2000, {}).out);
  const waits = [() => program.run().read(), () => engine.finish(), () => engine.profile()];
  const pending = waits.map(outcomeOf);
  owner.lose();
  const outcomes = await Promise.all(pending);
  const more = [() => engine.allocate(f32, 5).read(), () => exportBuffer(engine, program.result)];
  outcomes.push(...(await Promise.all([...waits, ...more].map(outcomeOf))));
  await engine.dispose();
  return { outcomes, reopened: await outcomeOf(() => createEngine(owner.sharing)) };
}

export async function onWorkers() {
  const engine = await createEngine({ backend: 'cpu', threads: 2, selfTest: false });
  const outcome = await outcomeOf(() => engine.run(churn, 4_000_000, {}).out.read());
  await engine.dispose();
  return outcome;
}

const MAKERS = {
  webgl2: ['Texture', 'Buffer', 'Framebuffer', 'VertexArray', 'Program', 'Shader', 'Query']
    .map((kind) => [`create${kind}`, `delete${kind}`])
    .concat([['fenceSync', 'deleteSync']])
    .map(([make, end]) => [WebGL2RenderingContext, make, WebGL2RenderingContext, end]),
  webgpu: [
    [GPUAdapter, 'requestDevice', GPUDevice, 'destroy'],
    [GPUDevice, 'createBuffer', GPUBuffer, 'destroy'],
    [GPUDevice, 'createQuerySet', GPUQuerySet, 'destroy'],
  ],
  cpu: [],
};

function wrap(holder, name, note) {
  const real = holder.prototype[name];
  holder.prototype[name] = function (...args) {
    const result = real.apply(this, args);
    note(this, args, result);
    return result;
  };
}

/** The platform's objects that are made from now on and not yet released. */
function watchObjects(backend) {
  const live = new Set();
  for (const [maker, make, ender, end] of MAKERS[backend]) {
    wrap(maker, make, (_self, _args, made) =>
      made instanceof Promise ? made.then((object) => live.add(object)) : live.add(made),
    );
    wrap(ender, end, (self, [object = self]) => live.delete(object));
  }
  wrap(Worker, 'postMessage', (worker) => live.add(worker));
  wrap(Worker, 'terminate', (worker) => live.delete(worker));
  return live;
}

export async function leaks(backend, runs, engines) {
  const live = watchObjects(backend);
  const contexts = new Set();
  wrap(OffscreenCanvas, 'getContext', (_self, _args, gl) => contexts.add(gl));
  const open = () => createEngine({ backend, threads: 2, selfTest: false, profile: true });
  async function work(engine, count) {
    const { out } = engine.run(churn, count, {});
    await out.read();
    out.dispose();
    await engine.finish();
  }

  const engine = await open();
  const counts = [];
  for (let run = 0; run < runs; run++) {
    await work(engine, 1 + (run % 8));
    if (run === 7 || run === runs - 1) counts.push(live.size);
  }
  await engine.dispose();
  let most = 0;
  for (let round = 0; round < engines; round++) {
    const each = await open();
    // Enough for the CPU to start its workers.
    await work(each, backend === 'cpu' ? 50_000 : 4);
    most = Math.max(most, live.size);
    await each.dispose();
  }
  const liveContexts = [...contexts].filter((gl) => !gl.isContextLost()).length;
  return { growth: counts[1] - counts[0], most, left: live.size, liveContexts };
}
