/** What `context.test.ts` runs inside a page, where it can reach the context itself. */
import {
  inout,
  input,
  kernel,
  loopWhile,
  lower,
  output,
  u32,
  uniform,
  variable,
  type Device,
} from '@isobit/ir';
import { createWebGl2Device } from '../src/index.ts';
import { makeAwkward, snapshotsOf } from './gl-state.ts';

const newContext = () => document.createElement('canvas').getContext('webgl2')!;
const outcomeOf = (wait: Promise<unknown>) =>
  wait.then(
    () => 'resolved',
    ({ name, message }) => `${name}: ${message}`,
  );
const eventOf = (gl: WebGL2RenderingContext, name: string) =>
  new Promise((resolve) => {
    gl.canvas.addEventListener(name, (event) => (event.preventDefault(), setTimeout(resolve)));
  });

/** Uses every kind of call, with `between` after each. Its names are all taken in GLSL. */
async function exercise(device: Device, between = () => {}) {
  const step = <T>(result: T) => (between(), result);
  const built = kernel(
    '*/ add\n#error',
    { zero: uniform(u32), texel: input(u32), out: output(u32), gl_FragCoord: inout(u32) },
    ({ zero, texel, gl_FragCoord }, i) => ({
      out: texel.at(i).add(zero).named('uvec4'),
      gl_FragCoord: gl_FragCoord.get().mul(2).named('texel_words'),
    }),
  );
  const [x, out, state] = [3000, 3000, 3000].map((words) => step(device.allocate(words)));
  step(
    device.write(
      x,
      0,
      Uint32Array.from({ length: 3000 }, (_, k) => k % 3),
    ),
  );
  const buffers = [x, out, state].map((allocation) => ({ allocation, length: 3000 }));
  const records = { count: 2999, indices: x, values: out, target: buffers[2] };
  device.submit([
    { kind: 'fill', target: state, offset: 0, words: 3000, value: 50 },
    {
      kind: 'dispatch',
      kernel: lower(built, device.info.target),
      count: { allocation: x, index: 2999, max: 9 },
      buffers,
      uniforms: Uint32Array.of(7),
    },
    { kind: 'copy', source: x, sourceOffset: 2, target: out, offset: 2, words: 2998 },
    { kind: 'scatter', op: 'min', signed: false, stride: 1, ...records },
    { kind: 'copy', source: out, sourceOffset: 0, target: state, offset: 4, words: 2 },
  ]);
  between();
  const words = step(await step(device.read(state, 0, 3000)));
  step(device.free(x));
  return [...words.subarray(0, 7), words[2999]];
}

export async function onOwnContext() {
  const device = await createWebGl2Device();
  return exercise(device).finally(() => device.dispose());
}

export function inWorker() {
  const source = `import('${import.meta.url}').then((m) => m.onOwnContext()).then(postMessage)`;
  const worker = new Worker(URL.createObjectURL(new Blob([source])));
  return new Promise((resolve) => worker.addEventListener('message', ({ data }) => resolve(data)));
}

export async function onSharedContext() {
  const gl = newContext();
  makeAwkward(gl);
  const snapshot = snapshotsOf(gl);
  const before = snapshot();
  const changed = new Set<string>();
  const compare = () =>
    snapshot().forEach((now, name) => now === before.get(name) || changed.add(name));
  const device = await createWebGl2Device({ context: gl });
  compare();
  const ownersMistake = () => gl.enable(0);
  ownersMistake();
  const words = await exercise(device, compare);
  await device.dispose();
  compare();
  return { words, changed: [...changed], isLost: gl.isContextLost(), watched: before.size };
}

export async function afterLoss(isRestored: boolean) {
  const gl = newContext();
  const extension = gl.getExtension('WEBGL_lose_context')!;
  const device = await createWebGl2Device({ context: gl });
  const allocation = device.allocate(9);
  const pending = outcomeOf(device.read(allocation, 0, 9));
  extension.loseContext();
  await eventOf(gl, 'webglcontextlost');
  if (isRestored) {
    extension.restoreContext();
    await eventOf(gl, 'webglcontextrestored');
  }
  const outcomes = await Promise.all([
    pending,
    outcomeOf(exercise(device)),
    outcomeOf(device.finish()),
  ]);
  await device.dispose();
  return { outcomes, ownersError: isRestored ? gl.getError() : 0 };
}

const FAULTS = {
  draw: { drawArrays: (real, _, ...rest) => real(0xffff, ...rest) },
  compile: { shaderSource: (real, shader, text) => real(shader, text.replace('invoke(', 'oops(')) },
  memory: { getError: (real) => real() || WebGL2RenderingContext.OUT_OF_MEMORY },
};

/** Runs `work` with some of the context's methods wrapped. */
async function withWrapped<T>(wrappers: object, work: () => Promise<T>) {
  const { prototype } = WebGL2RenderingContext;
  const [[name, wrapper]] = Object.entries(wrappers);
  const real = prototype[name];
  prototype[name] = function (...args) {
    return wrapper.call(this, real.bind(this), ...args);
  };
  return work().finally(() => (prototype[name] = real));
}

export const afterFault = (fault: keyof typeof FAULTS) =>
  withWrapped(FAULTS[fault], () => outcomeOf(onOwnContext()));

export async function afterDisposal() {
  const contexts: WebGL2RenderingContext[] = [];
  function createFramebuffer(this: WebGL2RenderingContext, real) {
    contexts.push(this);
    return real();
  }
  const device = await withWrapped({ createFramebuffer }, () => createWebGl2Device());
  const pending = outcomeOf(device.read(device.allocate(1), 0, 1));
  await device.dispose();
  await device.dispose();
  if (!contexts[0].isContextLost()) await eventOf(contexts[0], 'webglcontextlost');
  return { pending: await pending, areLost: contexts.map((gl) => gl.isContextLost()) };
}

export async function afterDisposalInEndlessDraw() {
  const halve = kernel('halve', { x: uniform(u32), rounds: output(u32) }, ({ x }) => {
    const [left, rounds] = [variable(x), variable(u32(0))];
    loopWhile(
      () => left.ne(1),
      () => {
        left.set(left.shr(1));
        rounds.set(rounds.add(1));
      },
    );
    return { rounds };
  });
  const device = await createWebGl2Device();
  const allocation = device.allocate(4);
  const dispatch = {
    kind: 'dispatch',
    kernel: lower(halve, device.info.target),
    count: 4,
  } as const;
  device.submit([
    { ...dispatch, buffers: [{ allocation, length: 4 }], uniforms: Uint32Array.of(0) },
  ]);
  const pending = outcomeOf(device.read(allocation, 0, 4));
  await device.dispose();
  return pending;
}

export async function errorChecksFor100Draws() {
  const device = await createWebGl2Device();
  let checks = 0;
  await withWrapped({ getError: (real) => (checks++, real()) }, () => {
    const fill = {
      kind: 'fill',
      target: device.allocate(4),
      offset: 0,
      words: 4,
      value: 1,
    } as const;
    for (let round = 0; round < 100; round++) device.submit([fill]);
    return device.finish();
  });
  await device.dispose();
  return checks;
}

/** The draws and flushes that one dispatch of 16 rows makes. */
export async function underWorkLimit(submitSteps: number) {
  const context = newContext();
  const device = await createWebGl2Device({ context, limits: { submitSteps } });
  const numbered = kernel('numbered', { out: output(u32) }, (_, i) => ({ out: i }));
  const length = 16 * 1024;
  const buffers = [{ allocation: device.allocate(length), length }];
  const calls: string[] = [];
  for (const name of ['drawArrays', 'flush']) {
    const call = context[name].bind(context);
    context[name] = (...args) => (calls.push(name), call(...args));
  }
  const lowered = lower(numbered, device.info.target);
  device.submit([
    { kind: 'dispatch', kernel: lowered, count: length, buffers, uniforms: new Uint32Array(0) },
  ]);
  const made = calls.join();
  const words = await device.read(buffers[0].allocation, 0, length);
  await device.dispose();
  return { made, isRight: words.every((word, k) => word === k) };
}

/** Eight outputs, on a context that has eight draw buffers but only so many bits of colour. */
export async function withColourBits(bits: number) {
  const context = newContext();
  const { checkFramebufferStatus, drawArrays } = context;
  const attachmentType = (k: number) =>
    context.getFramebufferAttachmentParameter(
      context.FRAMEBUFFER,
      context.COLOR_ATTACHMENT0 + k,
      context.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE,
    );
  const numbers = [0, 1, 2, 3, 4, 5, 6, 7];
  const isRefused = () => 128 * numbers.filter(attachmentType).length > bits;
  context.checkFramebufferStatus = (target) =>
    isRefused() ? context.FRAMEBUFFER_UNSUPPORTED : checkFramebufferStatus.call(context, target);
  context.drawArrays = (mode, ...rest) =>
    drawArrays.call(context, isRefused() ? 0xffff : mode, ...rest);

  const device = await createWebGl2Device({ context });
  const outputs = Object.fromEntries(numbers.map((k) => [`out${k}`, output(u32)]));
  const built = kernel('eight', outputs, (_, i) =>
    Object.fromEntries(numbers.map((k) => [`out${k}`, i.add(10 * k)])),
  );
  const buffers = numbers.map(() => ({ allocation: device.allocate(4), length: 4 }));
  const lowered = lower(built, device.info.target);
  device.submit([
    { kind: 'dispatch', kernel: lowered, count: 4, buffers, uniforms: new Uint32Array(0) },
  ]);
  const lasts = await Promise.all(buffers.map(({ allocation }) => device.read(allocation, 3, 1)));
  await device.dispose();
  return { outputs: device.info.limits.outputs, lasts: lasts.map(([word]) => word) };
}

/** Whether a renderer with WebKit's name is found to be software. Draws that do nothing stand for hardware. */
export async function isSoftwareUnderMask(skipsDraws: boolean) {
  const context = newContext();
  const { UNMASKED_RENDERER_WEBGL } = context.getExtension('WEBGL_debug_renderer_info')!;
  const { getParameter } = context;
  context.getParameter = (name) =>
    name === UNMASKED_RENDERER_WEBGL ? 'Apple GPU' : getParameter.call(context, name);
  if (skipsDraws) context.drawArrays = () => {};
  const device = await createWebGl2Device({ context });
  await device.finish();
  await device.dispose();
  return device.info.software;
}
