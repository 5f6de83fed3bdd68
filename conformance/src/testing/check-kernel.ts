import {
  arrayIn,
  checkNames,
  elementsIn,
  extentOf,
  packUniforms,
  Program,
  rehearse,
  repeatsOf,
  scalarIn,
  wordsFrom,
  type HostArray,
} from '@isobit/engine';
import {
  buffersOf,
  bytesOf,
  hostBufferOf,
  InputError,
  interpretChecked,
  located,
  referenceDevice,
  scalarOf,
  wideBitsOf,
  type Finding,
  type Kernel,
  type Located,
  type NarrowType,
  type Signature,
  type TypedKernel,
} from '@isobit/ir';
import { listsHalves, type ArrayArguments, type HostCount } from './arrays.ts';

/**
 * Runs a kernel in the interpreter, and tells where it leaves the exact domain, goes out of range,
 * races or fails an assertion. That is slow: keep the count to some thousands. It gives the first
 * finding of each kind at each place. To find your lines, it runs the kernel's JavaScript body once
 * more.
 */
export function checkKernel<P extends Signature>(
  kernel: TypedKernel<P>,
  count: HostCount,
  args: NoInfer<ArrayArguments<P>>,
): Finding[];
/** The same for one run of a recorded program, on copies of what its buffers now hold. */
export function checkKernel(program: Program<unknown>): Promise<Finding[]>;
export function checkKernel(
  subject: Kernel | Program<unknown>,
  count?: HostCount,
  args: object = {},
): Finding[] | Promise<Finding[]> {
  if (subject instanceof Program) return checkProgram(subject);
  if (!Array.isArray(subject?.body))
    throw new InputError('checkKernel() takes a kernel, or a program from engine.record()');
  if (subject.host?.textures)
    throw new InputError(
      `kernel "${subject.name}" has textures, so record a run of it with engine.record(), and check that`,
    );
  return checkDispatch(located(subject).kernel, count!, args as Record<string, unknown>);
}

async function checkProgram(program: Program<unknown>): Promise<Finding[]> {
  // Located before the first wait, while the caller's line is still on the stack.
  const sources = program.recording
    .writtenNow()
    .flatMap((each) => (each.kind === 'dispatch' ? each.kernel : []));
  const kernels = new Map<Kernel, Located & { seen: Set<string> }>();
  for (const source of new Set(sources))
    kernels.set(source, { ...located(source), seen: new Set() });

  const findings: Finding[] = [];
  const device = referenceDevice({}, (source, dispatch) => {
    const { kernel, isShipped, seen } = kernels.get(source)!;
    const found = interpretChecked(kernel, dispatch);
    const keyOf = ({ kind, operation, at }: Finding): string => [kind, operation, at].join();
    // The primitives read past their buffers' ends on purpose.
    findings.push(
      ...found.filter((each) => !seen.has(keyOf(each)) && !(isShipped && each.kind === 'range')),
    );
    for (const each of found) seen.add(keyOf(each));
  });
  await rehearse(program, device);
  return findings;
}

function checkDispatch(
  kernel: Kernel,
  count: HostCount,
  given: Readonly<Record<string, unknown>>,
): Finding[] {
  checkNames(kernel, given);
  const extent = extentOf(kernel, count);
  const invocations = extent[0] * extent[1] * extent[2];
  const buffers = buffersOf(kernel).map((memory) => {
    const { mixed, declared, contents, packed } = hostBufferOf(kernel, memory.name);
    if (contents) return Uint32Array.from(contents);
    const array = given[memory.name] as HostArray | undefined;
    if (array === undefined) {
      if (memory.access === 'output')
        return new Uint32Array(invocations * memory.slot * memory.stride);
      const { head = 0, element = 0, optional } = declared ?? {};
      if (optional) return new Uint32Array(head + element * invocations);
      throw new InputError(`kernel "${kernel.name}": "${memory.name}" is missing`);
    }
    if (packed) return unpacked(array, packed, memory.stride, !!declared);
    if (!mixed) elementsIn(array, memory.type);
    const words = memory.stride * Math.floor(array.byteLength / 4 / memory.stride);
    return new Uint32Array(array.buffer, array.byteOffset, words).slice();
  });
  const uniforms = packUniforms(kernel, given, extent);
  return interpretChecked(
    kernel,
    { count: invocations, buffers, uniforms },
    repeatsOf(kernel, count),
  );
}

/** A word for each lane, as the kernel sees a packed buffer. */
function unpacked(
  given: HostArray,
  type: NarrowType,
  stride: number,
  isDeclared: boolean,
): Uint32Array {
  const array = arrayIn(given);
  const isBytes = isDeclared && !listsHalves(array, type);
  if (!isBytes) elementsIn(array, scalarOf(type));
  const { buffer, byteOffset } = wordsFrom(array, isBytes ? scalarIn(array) : type);
  const lanes = isBytes ? array.byteLength >> 1 : array.length;
  const Bits = bytesOf(scalarOf(type)) === 1 ? Uint8Array : Uint16Array;
  const bits = new Bits(buffer as ArrayBuffer, byteOffset, lanes - (lanes % stride));
  return Uint32Array.from(bits, (each) => wideBitsOf(type, each));
}
