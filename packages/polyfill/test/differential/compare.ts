/** Sends one random sequence of calls to two devices, and compares contents and kinds of error. */
import { create } from 'webgpu';
import { openDevice } from '../kit.ts';
import * as buffers from './buffers.ts';
import { computePass, createPipeline } from './pipelines.ts';
import { describeCall, Session } from './session.ts';
import * as textures from './textures.ts';

const REQUIRED = { requiredFeatures: ['timestamp-query', 'shader-f16', 'subgroups'] };
const COMMANDS = [
  computePass,
  computePass,
  computePass,
  buffers.copyBuffer,
  buffers.copyBuffer,
  buffers.clearBuffer,
  buffers.resolveQueries,
  textures.copyWithBuffer,
  textures.copyTexture,
];

function encode(s) {
  const encoder = s.create('encoder', 'createCommandEncoder', {}).object;
  for (let left = 1 + s.below(3); left > 0; left--) s.pick(COMMANDS)(s, encoder);
  const commands = s.create('commands', 'finish', {}, {}, encoder);
  if (s.mostly(false, true))
    s.pick([buffers.clearBuffer, () => s.call(encoder, 'finish')])(s, encoder);
  if (s.endedPass && s.mostly(false, true)) s.call(s.endedPass, 'dispatchWorkgroups', 1);
  return commands.object;
}

function submit(s) {
  const made = Array.from({ length: 1 + s.below(2) }, () => encode(s));
  // What happens between encoding and submitting counts.
  if (s.chance(0.3)) s.pick([buffers.writeBuffer, buffers.destroyBuffer])(s);
  s.call(s.device.queue, 'submit', s.mostly(made, [...made, s.choose('commands').object]));
}

const ACTIONS = [
  ...Array(6).fill(submit),
  buffers.writeBuffer,
  buffers.writeBuffer,
  buffers.writeCounts,
  buffers.map,
  buffers.map,
  buffers.unmap,
  buffers.destroyBuffer,
  textures.writeTexture,
  textures.destroyTexture,
  createPipeline,
];

async function play(device, seed) {
  const s = new Session(device, seed);
  buffers.createBuffers(s);
  textures.createTextures(s);
  s.create('queries', 'createQuerySet', {
    type: s.mostly('timestamp', 'occlusion'),
    count: s.mostly(4, 4097),
  });
  for (const action of [createPipeline, createPipeline, buffers.writeCounts, buffers.writeCounts])
    await action(s);
  for (let left = 20; left > 0; left--) await s.pick(ACTIONS)(s);
  textures.copyAllOut(s);
  await buffers.readAll(s);
  const log = await Promise.all(s.log.map(async (call) => ({ ...call, ...(await call.outcome) })));
  for (const { object } of Object.values(s.pools).flat()) object.destroy?.();
  return log;
}

/** Dawn crashes if its instance is collected before its devices. */
let dawn;

export async function openBoth(options) {
  dawn ??= create([]);
  const theirs = await (await dawn.requestAdapter()).requestDevice(REQUIRED);
  const ours = await openDevice({ onWarning: () => {}, ...options }, REQUIRED);
  return [ours, theirs];
}

/** The first call of each seed at which they differ, and how often each call had each outcome. */
export async function compare([ours, theirs], seeds) {
  const [differences, seen] = [[], new Map()];
  for (const seed of seeds) {
    const [own, expected] = [await play(ours, seed), await play(theirs, seed)];
    for (const { method, kind, args } of expected)
      if (args.length > 0 || kind.startsWith('returns'))
        seen.set(`${method} ${kind}`, (seen.get(`${method} ${kind}`) ?? 0) + 1);
    const at = expected.findIndex(({ kind }, k) => kind !== own[k]?.kind);
    if (at < 0) continue;
    const told = ({ kind, detail = '' }) => `${kind} ${detail}`.slice(0, 400);
    differences.push(
      `seed ${seed}, call ${at}: ${describeCall(expected[at]).slice(0, 600)}\nours: ${told(own[at])}\nDawn: ${told(expected[at])}`,
    );
  }
  return { differences, seen };
}
