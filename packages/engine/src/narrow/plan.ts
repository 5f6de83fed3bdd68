/** Runs a kernel that has packed buffers as one that has none, which any planner can take. */
import {
  bytesOf,
  GIVEN,
  input,
  kernel,
  output,
  packedKernel,
  packingOf,
  scalarOf,
  variants,
  type Kernel,
  type NarrowScalar,
  type PackedBuffer,
  type Packing,
  type TypedKernel,
} from '@isobit/ir';
import { lengthAs } from '../arguments.ts';
import { DeviceBuffer } from '../buffer.ts';
import { commandFor } from '../plans/direct.ts';
import {
  invocationsOf,
  mostOf,
  withBuffers,
  withMoreUniforms,
  type Planner,
} from '../plans/launch.ts';
import { installedLegaliser } from '../plans/planner.ts';
import { has, type Setting } from '../plans/setting.ts';
import type { Launch, Plan, Runner } from '../runner.ts';

/** A copy between packed lanes and whole words. Only the buffer named `packed` stays packed. */
const converter = /* @__PURE__ */ variants(
  (scalar: NarrowScalar, packed: 'from' | 'to', rounds: boolean): TypedKernel => {
    const type = scalar as 'f16';
    const name = packed === 'from' ? 'unpackLanes' : 'packLanes';
    const copy = kernel(name, { from: input(type), to: output(type) }, ({ from }, i) => ({
      to: rounds ? from.at(i).add(-0) : from.at(i),
    }));
    // Whether stores clamp is up to the kernel that made them.
    return {
      ...copy,
      host: { buffers: [{ name: packed, packed: scalar, clamps: true }] },
    } as TypedKernel;
  },
);

/** Gives the kernel a copy with a word for each lane, and returns the step that packs that again. */
function unpack(
  runner: Runner,
  source: Kernel,
  { memory, type }: PackedBuffer,
  launch: Launch,
): [copy: DeviceBuffer, packAgain: () => void] {
  const { lease, length } = launch.buffers.get(memory.name)!;
  const scalar = scalarOf(type);
  const original = new DeviceBuffer(lease, scalar, length);
  const copy = runner.scratch(scalarOf(memory.type), length);
  const owned =
    'slot' in memory ? invocationsOf(launch, source) * memory.slot * memory.stride : length;
  const lanes = Math.min(owned, length);
  if (memory.access !== 'output' || typeof launch.count !== 'number')
    runner.run(converter(scalar, 'from', false), lanes, { from: original, to: copy });
  const isSum = scalar === 'f16' && 'op' in memory && memory.op === 'add';
  const packAgain = (): void =>
    void runner.run(converter(scalar, 'to', isSum), lanes, { from: copy, to: original });
  return [copy, packAgain];
}

/** From this many lanes for each invocation, a copy costs more than atomics do. */
const SPARSE_LANES = 16;

const isCopiedStorage = ({ memory, way }: PackedBuffer): boolean =>
  way === 'copy' && memory.access === 'storage';

function replacing(
  { buffers }: Packing,
  isChosen: (buffer: PackedBuffer) => boolean,
  way: PackedBuffer['way'],
): Packing {
  return {
    neighbours: 1,
    buffers: buffers.map((each) => (isChosen(each) ? { ...each, way } : each)),
  };
}

/** The launch has each packed buffer as `viewOfLanes` gives it. */
export function planPacked(written: Kernel, setting: Setting, planner: Planner): Plan {
  const legaliser = packingOf(written).buffers.some(isCopiedStorage)
    ? installedLegaliser()
    : undefined;
  const source = legaliser?.withStorageAsSlots(written) ?? written;
  const usual = packingOf(source);
  const packings = {
    usual,
    // A count on the device cannot be shared out among neighbours.
    apart: replacing(usual, ({ way }) => way === 'slots', 'copy'),
    inPlace: replacing(usual, isCopiedStorage, 'atomics'),
  };
  const kernelFor = variants((choice: keyof typeof packings, isRagged: boolean): Kernel => {
    const packed = packedKernel(source, packings[choice], isRagged);
    return choice === 'inPlace' ? { ...packed, anyOrder: true } : packed;
  });
  const plain = planner(kernelFor('usual', false));
  const sharesWords = usual.buffers.some(({ way }) => way === 'slots');
  const suitsAtomics = variants(
    () =>
      has(setting, 'stores', 'atomics') &&
      !!legaliser?.hasDisjointStores(source) &&
      !!planner(kernelFor('inPlace', false)).isDirect,
  );

  function choiceFor(launch: Launch): keyof typeof packings {
    if (sharesWords) return typeof launch.count === 'number' ? 'usual' : 'apart';
    const isSparse = ({ memory }: PackedBuffer): boolean =>
      launch.buffers.get(memory.name)!.length > SPARSE_LANES * mostOf(launch);
    return usual.buffers.filter(isCopiedStorage).some(isSparse) && suitsAtomics()
      ? 'inPlace'
      : 'usual';
  }

  function run(runner: Runner, given: Launch): void {
    const choice = choiceFor(given);
    const { buffers, neighbours } = packings[choice];
    const most = mostOf(given);
    const words = new Map([[GIVEN.count, most]]);
    const afterwards: (() => void)[] = [];
    let isRagged = most % neighbours !== 0;
    const views = buffers.map((buffer): [string, DeviceBuffer] => {
      const { memory, type, way } = buffer;
      if (way === 'copy') {
        const [copy, packAgain] = unpack(runner, source, buffer, given);
        afterwards.push(packAgain);
        return [memory.name, copy];
      }
      const lanes = given.buffers.get(memory.name)!;
      const length = lengthAs(memory, lanes);
      words.set(GIVEN.lengthOf(memory.name), length);
      if (way === 'slots' && 'slot' in memory && length < most * memory.slot) isRagged = true;
      const size = Math.ceil((length * memory.stride * bytesOf(scalarOf(type))) / 4);
      return [memory.name, new DeviceBuffer(lanes.lease, 'u32', size)];
    });

    const inner = kernelFor(choice, isRagged);
    const more = inner.uniforms.slice(source.uniforms.length).map(({ name }) => words.get(name)!);
    const count = neighbours === 1 ? given.count : Math.ceil(most / neighbours);
    const launch = { ...withMoreUniforms(runner, withBuffers(given, views), more), count };
    runner.queue.lowering(
      () => [commandFor(runner, inner, launch)],
      () => planner(inner).run(runner, launch),
    );
    for (const step of afterwards) step();
  }

  const copies = usual.buffers.some(({ way }) => way === 'copy');
  return {
    lowerings: [...(copies ? ['unpacked copies'] : []), ...plain.lowerings],
    onCpu: plain.onCpu,
    isPacked: true,
    kernels: () => plain.kernels(),
    run,
  };
}
