/**
 * Runs a kernel with barriers as a pass for each phase, over all workgroups at once. Workgroup arrays,
 * and local ones that outlive a phase, move into buffers. The host runs the control flow between.
 */
import { bool, construct, u32 } from '../builder/constructors.ts';
import { variable, when } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, select, Value } from '../builder/value.ts';
import {
  isConstant,
  memoryNamed,
  type Access,
  type ArrayMemory,
  type Block,
  type Constant,
  type Kernel,
  type Memory,
  type Reference,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { piecesOf, holdsMeeting } from '../analysis/phases.ts';
import { splitAtBarriers } from '../passes/barrier-fission.ts';
import { removeDeadCode } from '../passes/dead-code.ts';
import { isOnFloats } from '../passes/fold.ts';
import { hasExit } from '../passes/exits.ts';
import { scalarOf, withScalar, wordsOf, type NumericType, type Type } from '../types.ts';
import { accessOf, isLoop, statementsIn } from '../walk.ts';
import {
  addReplaced,
  alias,
  builtinWord,
  derive,
  freeNameIn,
  loadWord,
  memoryOf,
  storeValue,
  laneWords,
  writtenBy,
} from './derive.ts';
import { withoutReadBarriers } from './merge-phases.ts';
import { portionsOf, withOwnMemories, zeroSlot } from './slots.ts';

/** A buffer that lasts for one dispatch. */
export interface Scratch {
  readonly name: string;
  readonly wordsPerWorkgroup: number;
  readonly isZeroed: boolean;
}

export interface Passes {
  /** Each has the kernel's uniforms, and then the words that the driver gives it. */
  readonly phases: readonly Kernel[];
  readonly scratch: readonly Scratch[];
  /** For `drive`. A vote's first operand tells what it asks of the host. */
  readonly driver: Kernel;
  /** By that operand, a phase to run or a buffer of ballots to count. */
  readonly requests: readonly (number | string)[];
}

/** Up to here each spilled word has a buffer, and so shares a pass with an array of one word each. */
const MOST_SINGLE_WORDS = 5;
const MOST_PACKED_WORDS = 32;

/** The host has no ids, and leaves floats to the device, whose mode it may not share. */
function variesForHost(kernel: Kernel, statement: StatementOf<'let'>): boolean {
  const { expression, result } = statement;
  if (expression.kind === 'load') {
    const memory = memoryNamed(kernel, expression.memory);
    return (
      memory.space !== 'buffer' || memory.access !== 'input' || scalarOf(result.type) === 'f32'
    );
  }
  if (expression.kind === 'op') return isOnFloats(statement);
  return !['shuffle', 'uniform', 'length', 'get'].includes(expression.kind);
}

export interface PassOptions {
  /** Then an invocation's spilled words are best kept in one buffer. */
  readonly hasFreeStores: boolean;
}

export function passesOf(source: Kernel, { hasFreeStores }: PassOptions): Passes {
  const kernel = withSlotsThatLast(hasFreeStores ? source : withoutReadBarriers(source));
  const bodies: { body: Block; given: readonly Reference[]; request: Statement }[] = [];
  const requests: (number | string)[] = [];
  const ask = (request: number | string, given: readonly Reference[] = []): Value<'bool'> =>
    define('bool', { kind: 'vote', args: [u32(requests.push(request) - 1).operand(), ...given] });
  const split = splitAtBarriers(kernel, (statement) => variesForHost(kernel, statement), {
    phase(body, given) {
      if (!statementsIn(body).some(writtenBy)) return;
      ask(bodies.length, given);
      bodies.push({ body, given, request: currentTrace().scope.statements.at(-1)! });
    },
    vote: (array) => ask(array),
  });

  const looped = new Set(statementsIn(statementsIn(split.body).filter(isLoop)));
  const accesses = bodies.map(({ body }) =>
    statementsIn(body).flatMap((each) => accessOf(each) ?? []),
  );
  const lasting = split.memories.filter((memory): memory is ArrayMemory => {
    const users = bodies.filter((_, k) =>
      accesses[k].some((access) => access.memory === memory.name),
    );
    const outlives =
      users.length > 1 || looped.has(users[0]?.request) || requests.includes(memory.name);
    return memory.space === 'workgroup' || (memory.space === 'local' && outlives);
  });
  const isPacked = ({ name, space, length, stride }: ArrayMemory): boolean =>
    space === 'local' &&
    length * stride <= MOST_PACKED_WORDS &&
    !requests.includes(name) &&
    accesses.flat().every(({ memory, index }) => memory !== name || isConstant(index));
  const homes = new Homes(
    split,
    kernel,
    lasting.filter(isPacked),
    lasting.filter((each) => !isPacked(each)),
    hasFreeStores,
  );

  const phases = bodies.map(({ body, given }, position) => {
    const name = bodies.length > 1 ? `${kernel.name}.${position + 1}` : kernel.name;
    // The driver's body is there to keep its ids from being used again.
    const beside = { ...kernel, name, memories: homes.memories, body: [...split.body, ...body] };
    const phase = derive(beside, () => {
      given.forEach(declareGiven);
      addReplaced(body, (statement) => homes.replace(statement));
    });
    return withOwnMemories(phase);
  });
  return { phases, scratch: homes.scratch, driver: removeDeadCode(split), requests };
}

function declareGiven(reference: Reference): void {
  const trace = currentTrace();
  const scalar = scalarOf(reference.type);
  const type = (
    scalar === 'bool' ? withScalar(reference.type, 'u32') : reference.type
  ) as NumericType;
  const uniform = trace.freeName('given');
  trace.uniforms.push({ name: uniform, type });
  alias(reference, (define(type, { kind: 'uniform', uniform }) as Value).to(scalar));
}

/** An output starts as zero in each pass that has it, so only one pass that surely runs may. */
function withSlotsThatLast(kernel: Kernel): Kernel {
  const { phase: last } = piecesOf(kernel.body).at(-1) as { phase: Block };
  const head = kernel.body.slice(0, kernel.body.findLastIndex(holdsMeeting) + 1);
  const [early, late] = [head, last].map((block) => new Set(statementsIn(block).map(writtenBy)));
  const mayEndEarly = head.some((statement) => hasExit(statement));
  const lasting = kernel.memories.filter(
    (memory) =>
      'slot' in memory &&
      memory.access === 'output' &&
      (mayEndEarly || early.has(memory.name) || !late.has(memory.name)),
  );
  if (lasting.length === 0) return kernel;
  const memories = kernel.memories.map((memory) =>
    lasting.includes(memory) ? ({ ...memory, access: 'inout' } as Memory) : memory,
  );
  return derive({ ...kernel, memories }, () => {
    for (const memory of lasting) if ('slot' in memory) zeroSlot(memory);
    for (const statement of kernel.body) currentTrace().add(statement);
  });
}

/** The buffers that arrays move into. */
class Homes {
  readonly memories: Memory[];
  readonly scratch: Scratch[] = [];
  readonly #size: number;
  /** Of each packed array, its first word among all that are packed. */
  readonly #packed = new Map<string, ArrayMemory & { first: number }>();
  readonly #packs: string[] = [];
  readonly #packWords: number;
  readonly #shared = new Map<string, ArrayMemory>();

  constructor(
    split: Kernel,
    source: Kernel,
    packed: ArrayMemory[],
    others: ArrayMemory[],
    inOne: boolean,
  ) {
    this.#size = source.workgroupSize!;
    const isDeclared = (array: ArrayMemory): boolean => source.memories.includes(array);
    this.memories = split.memories.filter(
      (memory) => ![...packed, ...others].includes(memory as ArrayMemory),
    );
    for (const array of others) {
      const { name, type, stride, length } = array;
      const shape = { space: 'buffer', name, type, stride } as const;
      const isShared = array.space === 'workgroup';
      if (isShared) this.#shared.set(name, array);
      this.memories.push(
        isShared ? { ...shape, access: 'storage' } : { ...shape, access: 'inout', slot: length },
      );
      const elements = isShared ? this.#pitchOf(array) : length * this.#size;
      this.scratch.push({
        name,
        wordsPerWorkgroup: elements * stride,
        isZeroed: isDeclared(array),
      });
    }
    let words = 0;
    for (const array of packed) {
      this.#packed.set(array.name, { ...array, first: words });
      words += array.length * array.stride;
    }
    this.#packWords = inOne ? words : words <= MOST_SINGLE_WORDS ? 1 : 4;
    for (let first = 0; first < words; first += this.#packWords) {
      const [name, stride] = [freeNameIn(split, 'carried', this.#packs), this.#packWords];
      this.#packs.push(name);
      this.memories.push({ space: 'buffer', access: 'inout', slot: 1, name, type: 'u32', stride });
      this.scratch.push({
        name,
        wordsPerWorkgroup: stride * this.#size,
        isZeroed: packed.some(isDeclared),
      });
    }
  }

  /** With an element for each invocation, `array[localIndex]` is the invocation's own slot. */
  #pitchOf({ length }: ArrayMemory): number {
    return length < this.#size && 2 * length >= this.#size ? this.#size : length;
  }

  replace(statement: Statement): Value | 'replaced' | undefined {
    const [name, access] = [memoryOf(statement)!, accessOf(statement)];
    if (!access || (statement.kind !== 'let' && statement.kind !== 'store')) return undefined;
    const { type } = statement.kind === 'let' ? statement.result : statement.value;
    if (this.#packed.has(name)) return this.#inPack(statement, access, type);
    return this.#shared.has(name) ? this.#inWorkgroupPart(statement, access, type) : undefined;
  }

  #inPack(statement: StatementOf<'let' | 'store'>, access: Access, type: Type): Value | 'replaced' {
    const { first, length, stride } = this.#packed.get(access.memory)!;
    const start = (access.index as Constant).bits[0] * stride + access.offset;
    const places = Array.from({ length: wordsOf(type) }, (_, step) => {
      const word = first + start + step;
      const pack = this.#packs[Math.floor(word / this.#packWords)];
      return start + step < length * stride ? { pack, offset: word % this.#packWords } : undefined;
    });
    if (statement.kind === 'let') {
      const words = places.map((place) =>
        place ? loadWord(place.pack, u32(0), place.offset) : u32(0),
      );
      return construct(
        type,
        words.map((word) => word.bitcast(scalarOf(type) as 'u32')),
      );
    }
    const words = laneWords(new Value(statement.value));
    places.forEach(
      (place, step) => place && storeValue(place.pack, u32(0), words[step], place.offset),
    );
    return 'replaced';
  }

  #inWorkgroupPart(
    statement: StatementOf<'let' | 'store'>,
    access: Access,
    type: Type,
  ): Value | 'replaced' {
    const trace = currentTrace();
    const array = this.#shared.get(access.memory)!;
    const start = builtinWord('workgroupIndex').mul(this.#pitchOf(array));
    const portions = portionsOf(access, type, array.stride, array.length);
    const results = portions.map(({ index, offset, type: own, isInside }, step) => {
      const moved = { index: start.add(index).operand(), offset };
      if (statement.kind === 'store') {
        const whole = new Value(statement.value);
        const value = (portions.length === 1 ? whole : whole.lane(step)).operand();
        when(isInside, () => trace.add({ ...statement, ...moved, value }));
        return bool(false);
      }
      const read = (): Value => define(own, { ...statement.expression, ...moved }, statement.at);
      if (statement.expression.kind === 'load') return select(isInside, read() as Value<'u32'>, 0);
      const holder = variable(construct(own, [0]), 'earlier');
      when(isInside, () => holder.set(read()));
      return holder.get();
    });
    return statement.kind === 'store' ? 'replaced' : construct(type, results);
  }
}
