/** Joins a queued map to the one kernel that reads its output, once that buffer is disposed of. */
import {
  buffersOf,
  fuse,
  inputsReadInPlace,
  isMap,
  type Allocation,
  type DispatchCommand,
  type Fused,
  type Kernel,
  type Limits,
  type Binding,
} from '@isobit/ir';
import type { QueuedCommand } from './backlog.ts';

/** What a dispatch was made from. */
export interface Origin {
  /** Before lowering. */
  readonly source: Kernel;
  /** The inputs of which the caller promises that each element is loaded about once. */
  readonly streamed: readonly string[];
}

/** A smaller buffer repays the compiling of a fused kernel only in a program that is not precompiled. */
export const isWorthFusing = ({ words }: Allocation): boolean => words >= 1 << 16;

/** How many of the latest commands are searched. */
const WINDOW = 32;

export class Fuser {
  #origins = new WeakMap<QueuedCommand, Origin>();
  readonly #lower: (kernel: Kernel) => Kernel | undefined;
  readonly #limits: Limits;

  /** `lower` gives nothing for a kernel that takes more than one dispatch. */
  constructor(lower: (kernel: Kernel) => Kernel | undefined, limits: Limits) {
    this.#lower = lower;
    this.#limits = limits;
  }

  /** Only dispatches that are noted can be fused. */
  note(command: DispatchCommand, origin: Origin): void {
    this.#origins.set(command, origin);
  }

  /** Keeps all that is queued so far from being fused. */
  forget(): void {
    this.#origins = new WeakMap();
  }

  /**
   * Edits `commands`, given that nothing after them reads what `dead` holds. If it fused two, it
   * gives the function that takes over their uniforms again.
   */
  fuseAcross(commands: QueuedCommand[], dead: Allocation): (() => void) | undefined {
    const [readerAt, mapAt] = lastTwoUses(commands, dead);
    if (mapAt === undefined) return undefined;
    const [map, reader] = [commands[mapAt], commands[readerAt]] as DispatchCommand[];
    if (!this.#origins.has(map) || !this.#origins.has(reader)) return undefined;
    if (map.kernel.code && reader.kernel.code && !isWorthFusing(dead)) return undefined;
    const isOverwritten = (allocation: Allocation): boolean =>
      commands.slice(mapAt + 1, readerAt + 1).some((command) => writes(command, allocation));
    const mapInputs = map.buffers.filter(({ allocation }) => allocation !== dead);
    if (!writes(map, dead) || mapInputs.some(({ allocation }) => isOverwritten(allocation)))
      return undefined;

    const joined = this.#join(map, reader, dead);
    if (!joined) return undefined;
    commands[readerAt] = joined;
    commands.splice(mapAt, 1);
    const refresh = (): void => {
      joined.uniforms.set(reader.uniforms);
      joined.uniforms.set(map.uniforms, reader.uniforms.length);
    };
    refresh();
    return refresh;
  }

  /** A buffer may span bindings, and a count on the device takes one more. */
  #canBind(buffers: readonly Binding[]): boolean {
    const { bindings, bindingBytes } = this.#limits;
    const spans = buffers.map(({ allocation }) => Math.ceil((4 * allocation.words) / bindingBytes));
    return spans.reduce((total, span) => total + span, 1) <= bindings;
  }

  #join(
    map: DispatchCommand,
    reader: DispatchCommand,
    dead: Allocation,
  ): DispatchCommand | undefined {
    const [from, to] = [this.#origins.get(map)!, this.#origins.get(reader)!];
    const [kept, mapInputs] = [reader, map].map(({ buffers }) =>
      buffers.filter(({ allocation }) => allocation !== dead),
    );
    const isReadByOneName = kept.length === reader.buffers.length - 1 && !countsOn(reader, dead);
    if (!isReadByOneName || !this.#canBind([...kept, ...mapInputs])) return undefined;

    const slot = reader.buffers.findIndex(({ allocation }) => allocation === dead);
    const [{ length }, { name }] = [reader.buffers[slot], buffersOf(to.source)[slot]];
    if (typeof map.count !== 'number' || length > map.count || !isMap(from.source))
      return undefined;
    const isInPlace = readInPlace(to.source).has(name);
    if (!isInPlace && !to.streamed.includes(name)) return undefined;
    const most = typeof reader.count === 'number' ? reader.count : reader.count.max;
    const staysInRange = isInPlace && to.source.workgroupSize === undefined && most <= length;
    const fused = fusedOnce(from.source, to.source, name, staysInRange);
    const kernel = fused && this.#lower(fused.kernel);
    if (!fused || !kernel) return undefined;

    const uniforms = new Uint32Array(reader.uniforms.length + map.uniforms.length + 2);
    uniforms.set([map.count, length], uniforms.length - 2);
    const joined = { ...reader, kernel, buffers: [...kept, ...mapInputs], uniforms };
    const inherited = [...readInPlace(from.source)].map((input) => fused.names.get(input)!);
    this.note(joined, { source: fused.kernel, streamed: [...to.streamed, ...inherited] });
    return joined;
  }
}

/** Latest first. An exchange or deferred work ends the search, as it does not say what it writes. */
function lastTwoUses(commands: readonly QueuedCommand[], allocation: Allocation): number[] {
  const uses: number[] = [];
  const first = Math.max(commands.length - WINDOW, 0);
  for (let at = commands.length - 1; at >= first && uses.length < 2; at--) {
    if (commands[at].kind === 'exchange' || commands[at].kind === 'deferred') break;
    if (touches(commands[at], allocation)) uses.push(at);
  }
  return uses;
}

const countsOn = ({ count }: DispatchCommand, allocation: Allocation): boolean =>
  typeof count !== 'number' && count.allocation === allocation;

function touches(command: QueuedCommand, allocation: Allocation): boolean {
  if (command.kind === 'dispatch')
    return (
      countsOn(command, allocation) || command.buffers.some((b) => b.allocation === allocation)
    );
  return writes(command, allocation) || Object.values(command).includes(allocation);
}

function writes(command: QueuedCommand, allocation: Allocation): boolean {
  switch (command.kind) {
    case 'dispatch':
      return buffersOf(command.kernel).some(
        ({ access }, slot) => access !== 'input' && command.buffers[slot].allocation === allocation,
      );
    case 'scatter':
      return command.target.allocation === allocation;
    case 'exchange':
    case 'deferred':
      return true;
    default:
      return command.target === allocation;
  }
}

const inPlaceInputs = new WeakMap<Kernel, Set<string>>();

function readInPlace(kernel: Kernel): Set<string> {
  if (!inPlaceInputs.has(kernel)) inPlaceInputs.set(kernel, inputsReadInPlace(kernel));
  return inPlaceInputs.get(kernel)!;
}

const fusions = new WeakMap<Kernel, WeakMap<Kernel, Map<string, Fused | undefined>>>();

/** The same kernel object for the same pair, so that it is compiled once. */
function fusedOnce(...args: Parameters<typeof fuse>): Fused | undefined {
  const [map, reader, ...choices] = args;
  const readers = fusions.get(map) ?? new WeakMap<Kernel, Map<string, Fused | undefined>>();
  const known = readers.get(reader) ?? new Map<string, Fused | undefined>();
  fusions.set(map, readers.set(reader, known));
  const key = choices.join();
  if (!known.has(key)) known.set(key, fuse(...args));
  return known.get(key);
}
