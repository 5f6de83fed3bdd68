import { STORAGE, UNIFORM } from '../kit.ts';
import { having, rangeIn } from './buffers.ts';
import { MISTAKES, SHADERS } from './shaders.ts';
import { handleFor } from './textures.ts';

const OTHER_HANDLES = [
  ...['non-filtering', 'comparison'].map((type) => ({ sampler: { type } })),
  ...['uint', 'unfilterable-float', 'depth'].map((sampleType) => ({ texture: { sampleType } })),
  ...['read-write', 'read-only'].map((access) => ({
    storageTexture: { format: 'r32uint', access },
  })),
  { storageTexture: { format: 'rgba8uint', access: 'read-write' } },
  { texture: { multisampled: true } },
];

function layoutEntry(s, { least, buffer, format: _format, ...handle }, binding) {
  const entry = { binding: s.mostly(binding, 0, 9, 1000), visibility: s.mostly(4, 6, 5, 2) };
  if (!buffer) return { ...entry, ...s.mostly(handle, ...OTHER_HANDLES) };
  const type = s.mostly(buffer.type, 'uniform', 'storage', 'read-only-storage');
  const minBindingSize = s.mostly(s.pick([0, least]), 4, 4096);
  return {
    ...entry,
    ...s.mostly({ buffer: { type, minBindingSize, hasDynamicOffset: s.chance(0.4) } }, {}),
  };
}

export async function createPipeline(s) {
  const shader = s.pick(SHADERS);
  const code = s.mostly(shader.code, ...MISTAKES.map((spoil) => spoil(shader.code)));
  const module = s.create('module', 'createShaderModule', { code }).object;
  const { messages } = await module.getCompilationInfo();
  s.note(
    'has errors',
    messages.some(({ type }) => type === 'error'),
  );

  const groups = s.chance(0.5)
    ? shader.slots.map((slots) => {
        const entries = slots.map((slot, binding) => layoutEntry(s, slot, binding));
        return s.create('layout', 'createBindGroupLayout', { entries: entries.toReversed() });
      })
    : undefined;
  const bindGroupLayouts = groups?.map((own) => s.mostly(own, s.choose('layout')).object);
  const layout = groups
    ? s.create('pipelineLayout', 'createPipelineLayout', { bindGroupLayouts }).object
    : 'auto';
  const right = { ...shader.constants, ...s.pick([{}, { side: 4 }]) };
  const wrong = [{ side: 0 }, { side: 512 }, { gain: 1 }, { 7: 1 }];
  const constants = s.mostly(right, {}, ...wrong.map((each) => ({ ...right, ...each })));
  const entryPoint = s.mostly(shader.entryPoint, undefined, 'main', 'missing');
  const descriptor = { layout, compute: { module, entryPoint, constants } };
  if (s.chance(0.3))
    await Promise.allSettled([s.call(s.device, 'createComputePipelineAsync', descriptor)]);
  s.create('pipeline', 'createComputePipeline', descriptor, { shader, groups });
}

/** Gives the group and its dynamic offsets. */
function createGroup(s, pipeline, index, taken) {
  const explicit = pipeline.groups?.[index];
  const offsets = [];
  const entries = pipeline.shader.slots[index].map((slot, binding) => {
    if (!slot.buffer) return { binding, resource: handleFor(s, slot, taken) };
    const { type } = slot.buffer;
    const isWritten = type === 'storage';
    // A second writable range is often in the same buffer, past the first.
    const shared =
      isWritten && s.chance(0.5) && taken.find((each) => each.end < each.buffer.size - 256);
    const isFree = (each) => !taken.some((other) => other.buffer === each);
    const usable = having(type === 'uniform' ? UNIFORM : STORAGE, slot.least);
    const buffer =
      !slot.pool && shared
        ? shared.buffer
        : s.choose(slot.pool ?? 'buffer', (each) => usable(each) && isFree(each));
    const start = buffer === shared?.buffer ? 256 * Math.ceil(shared.end / 256) : 0;
    const [further, size] = rangeIn(s, buffer.size - start, 256, slot.least);
    const offset = start + further;
    taken.push({ buffer, end: isWritten && !slot.pool ? offset + size : Infinity });
    const entry = explicit?.entries.find((each) => each.binding === binding);
    const moved = entry?.buffer?.hasDynamicOffset ? s.pick([0, offset]) : undefined;
    if (moved !== undefined) offsets.push(s.mostly(moved, moved + 4, moved + 256));
    const range = { buffer: buffer.object, offset: offset - (moved ?? 0), size };
    const whole = moved || start ? range : s.pick([buffer.object, { ...range, size: undefined }]);
    return { binding: s.mostly(binding, 3), resource: s.chance(0.3) ? whole : range };
  });
  const layout =
    explicit && s.chance(0.5)
      ? explicit.object
      : s.call(
          s.mostly(pipeline, s.choose('pipeline')).object,
          'getBindGroupLayout',
          s.mostly(index, 3, 4),
        );
  const descriptor = { layout, entries: s.mostly(entries, entries.slice(1)) };
  const group = s.create('group', 'createBindGroup', descriptor);
  return [s.mostly(group, s.choose('group')).object, s.mostly(offsets, [], [...offsets, 0])];
}

function dispatch(s, pass) {
  const pipeline = s.choose('pipeline');
  if (s.mostly(true, false)) s.call(pass, 'setPipeline', pipeline.object);
  const taken = [];
  pipeline.shader.slots.forEach((slots, index) => {
    if (s.mostly(slots.length === 0, true, false)) return;
    const [group, offsets] = createGroup(s, pipeline, index, taken);
    const padded = [Uint32Array.of(1, ...offsets), 1, s.mostly(offsets.length, 9)];
    s.call(
      pass,
      'setBindGroup',
      s.mostly(index, 1, 4),
      group,
      ...(s.chance(0.3) ? padded : [offsets]),
    );
  });
  for (let round = s.below(2); round < 2; round++) {
    const counts = s.choose('counts', (each) => !taken.some(({ buffer }) => buffer === each));
    const grid = Array.from({ length: 1 + s.below(3) }, () => s.mostly(1 + s.below(4), 0, 65536));
    if (s.chance(0.7)) s.call(pass, 'dispatchWorkgroups', ...grid);
    else s.call(pass, 'dispatchWorkgroupsIndirect', counts.object, s.mostly(4 * s.below(6), 2, 24));
  }
}

export function computePass(s, encoder) {
  const timestampWrites = {
    querySet: s.choose('queries').object,
    beginningOfPassWriteIndex: s.mostly(0, 1, 4, undefined),
    endOfPassWriteIndex: s.mostly(1, undefined),
  };
  const pass = s.call(encoder, 'beginComputePass', s.chance(0.2) ? { timestampWrites } : {});
  const isGrouped = s.chance(0.2);
  if (isGrouped) s.call(pass, 'pushDebugGroup', 'group');
  for (let left = 1 + s.below(2); left > 0; left--) dispatch(s, pass);
  if (s.mostly(false, true)) s.call(encoder, 'insertDebugMarker', 'locked');
  if (s.mostly(isGrouped, !isGrouped)) s.call(pass, 'popDebugGroup');
  // Dawn waits for `finish` to report the end of a pass that never began, or a command after the
  // end. The specification reports both at once, so neither is tried before then.
  const ends = s.lockedEncoder === encoder ? 0 : s.mostly(1, 0, 2);
  if (ends === 0) s.lockedEncoder = encoder;
  else s.endedPass = pass;
  for (let k = 0; k < ends; k++) s.call(pass, 'end');
}
