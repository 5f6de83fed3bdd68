/** Finds a home in the IR for each `var`, and for each value that is indexed at run time. */
import {
  EXTENT_UNIFORM,
  isConstant,
  leavesIn,
  select,
  Value,
  wideBitsOf,
  type Block,
  type Kernel,
  type NumericType,
  type Operand,
  type Statement,
  type Trace,
} from '@isobit/ir';
import type { Word } from '../builtins/table.ts';
import { handleFor } from '../builtins/textures.ts';
import { complain, exceed } from '../errors.ts';
import {
  assemble,
  atRunTime,
  concrete,
  datumOf,
  knownWord,
  leavesOf,
  requireValueType,
  zeroOf,
  type Datum,
} from '../language/datum.ts';
import {
  irType,
  leafTypes,
  nameOf,
  openArrayOf,
  shapeOf,
  sizeOf,
  type HandleType,
  type LanesType,
  type WgslType,
} from '../language/types.ts';
import { attributeOf, type Definition } from '../syntax/tree.ts';
import { cellsOf, cellsPerWord } from './cells.ts';
import type { Facts } from './facts.ts';
import { MemoryPlace, strideIn, type Home } from './memory.ts';
import { fixedPlace, heldPlace, partOfValue, type Picker, type Place } from './places.ts';

/** A larger uniform is bound as a buffer, since WebGL2 may hold only 224 vectors in all. */
const MOST_UNIFORM_WORDS = 256;
/** Up to this many elements, comparing an index with each costs less than an array does. */
const MOST_COMPARED = 16;
const MOST_HELD_WORDS = 64;
/** Each invocation would have to fill in a larger table of constants, so that gets a buffer. */
const MOST_FILLED_WORDS = 256;
const MOST_LOCAL_WORDS = 2048;

export interface Resource {
  readonly root: Definition;
  readonly type: WgslType;
  /** Absent for a uniform that is given by value. */
  readonly home?: Home;
}

export interface Handle {
  readonly root: Definition;
  readonly type: HandleType;
}

export class Variables {
  /** The buffers and uniforms that have been used. */
  readonly resources: Resource[] = [];
  /** The textures and samplers that have been used. */
  readonly handles: Handle[] = [];
  /** The large tables of constants, by their type and words. */
  readonly tables = new Map<string, { home: Home; contents: number[] }>();
  readonly #trace: Trace;
  readonly #facts: Facts;
  /** What runs before the entry point's own first line. */
  readonly #prologue: Statement[] = [];
  readonly #prologueIds = new Set<number>();
  readonly #arrays = new Map<Definition | string, Home>();
  readonly #taken: Set<string>;
  #localWords = 0;

  /** `reserved` are the names that buffers and uniforms may come to need. */
  constructor(trace: Trace, facts: Facts, reserved: Iterable<string>) {
    this.#trace = trace;
    this.#facts = facts;
    this.#taken = new Set([...reserved, EXTENT_UNIFORM]);
  }

  /** The kernel's body and arrays. Its buffers are declared once their uses are known. */
  finish(body: Block): Pick<Kernel, 'body' | 'memories'> {
    const memories = [...this.#arrays.values()].map((home) => {
      const stride = strideIn(home);
      const space = home.root.space === 'workgroup' ? 'workgroup' : 'local';
      const [name, length] = [home.memory, cellsIn(home.type) / stride];
      return { space, name, type: hostTypeOf(home.type, stride), stride, length } as const;
    });
    return { body: [...this.#prologue, ...body], memories };
  }

  #inPrologue<R>(write: () => R): R {
    let result!: R;
    for (const statement of this.#trace.block(() => void (result = write()))) {
      this.#prologue.push(statement);
    }
    return result;
  }

  atModuleScope(root: Definition, type: WgslType, first?: Datum): Place {
    if (root.space === 'private') {
      return this.#inPrologue(() => this.inFunction(root, type, first, false));
    }
    if (root.value) complain(`a ${root.space} variable cannot have a first value`);
    const leaves = leafTypes(type);
    const isShared = root.space === 'workgroup' || root.access === 'read_write';
    if (!isShared && leaves.some(({ kind }) => kind === 'atomic'))
      complain('atomics need var<storage, read_write> or var<workgroup>');
    if (root.space !== 'storage' && openArrayOf(type)) {
      complain('only a storage buffer can hold an array with no length');
    }
    if (root.space === 'workgroup') {
      this.#facts.usesWorkgroups = true;
      return new MemoryPlace(this.#array(root, root, type));
    }
    if (leaves.some((leaf) => !('scalar' in leaf) || leaf.scalar === 'bool')) {
      complain(`a buffer cannot hold ${nameOf(type)}, since bool has no layout`);
    }
    if (root.name === EXTENT_UNIFORM) complain(`the name '${root.name}' is reserved`);
    const isBound = this.#facts.bindsUniforms && attributeOf(root, 'binding');
    if (root.space === 'storage' || isBound || cellsIn(type) > MOST_UNIFORM_WORDS) {
      const home = { root, type, memory: root.name, facts: this.#facts };
      this.resources.push({ root, type, home });
      return new MemoryPlace(home);
    }
    this.resources.push({ root, type });
    const value = this.#inPrologue(() => this.#uniform(root, type));
    return fixedPlace(root, value, this.pick);
  }

  handle(root: Definition, type: HandleType): Datum {
    if (root.space) complain(`${nameOf(type)} is declared with a bare var`);
    if (root.name === EXTENT_UNIFORM) complain(`the name '${root.name}' is reserved`);
    this.handles.push({ root, type });
    return handleFor(root.name, type);
  }

  #uniform({ name }: Definition, type: WgslType): Datum {
    const leaves = leavesIn(shapeOf(type), name);
    return assemble(type, () => {
      const leaf = leaves.shift()!;
      this.#trace.uniforms.push({ name: leaf.path, type: leaf.type });
      const operand = this.#trace.define(leaf.type, { kind: 'uniform', uniform: leaf.path });
      this.#prologueIds.add(operand.id);
      return datumOf(new Value(operand));
    });
  }

  /** `repeats` says that the declaration may be reached more than once. */
  inFunction(root: Definition, type: WgslType, first: Datum | undefined, repeats: boolean): Place {
    requireValueType(type);
    const changes = this.#facts.assignmentsTo(root).size > 0;
    if (!changes) return fixedPlace(root, atRunTime(first ?? zeroOf(type)), this.pick);
    if (!this.#facts.isIndexed(root) && sizeOf(type) <= MOST_HELD_WORDS) {
      return heldPlace(root, first ?? zeroOf(type), this.pick);
    }
    const isUsed = repeats || this.#arrays.has(root);
    const place = new MemoryPlace(this.#array(root, root, type));
    if (first) place.store(first);
    else if (isUsed) place.clear();
    return place;
  }

  #array(key: Definition | string, root: Definition, type: WgslType): Home {
    if (!this.#arrays.has(key)) {
      if (root.space !== 'workgroup') this.#localWords += cellsIn(type);
      if (this.#localWords > MOST_LOCAL_WORDS) {
        exceed(
          `the arrays that one invocation indexes take ${4 * this.#localWords} bytes, and the limit is ${4 * MOST_LOCAL_WORDS}; keep large ones in a storage buffer`,
        );
      }
      const memory = root.space === 'workgroup' ? root.name : this.#freeName(root.name);
      this.#arrays.set(key, { root, type, memory, facts: this.#facts });
    }
    return this.#arrays.get(key)!;
  }

  #freeName(wanted: string): string {
    let name = wanted;
    for (let suffix = 2; this.#taken.has(name); suffix++) name = `${wanted}${suffix}`;
    this.#taken.add(name);
    return name;
  }

  /** The buffer that holds `given`, if that is a large table of constants. */
  tableInBuffer(given: Datum): MemoryPlace | undefined {
    const cells = cellsOf(given.type);
    if (cellsIn(given.type) <= MOST_FILLED_WORDS || cells === 'shorts') return undefined;
    const whole = concrete(given);
    const operands = operandsIn(whole);
    if (!operands.every(isConstant)) return undefined;
    const contents = Array<number>(cellsIn(whole.type)).fill(0);
    leavesIn(shapeOf(whole.type), '').forEach(({ offset }, leaf) =>
      operands[leaf].bits.forEach((bits, lane) => {
        if (cells === 'halves') contents[2 * offset + lane] = wideBitsOf('f16', bits);
        else contents[offset + lane] = bits;
      }),
    );
    const key = `${nameOf(whole.type)} ${contents}`;
    if (!this.tables.has(key)) {
      const memory = this.#freeName('table');
      const root: Definition = {
        kind: 'var',
        name: memory,
        space: 'storage',
        at: '',
        attributes: [],
      };
      // Each translation makes a new root, so its stride cannot be learnt from its uses.
      this.#facts.stride(root, 1);
      this.tables.set(key, {
        home: { root, type: whole.type, memory, facts: this.#facts },
        contents,
      });
    }
    return new MemoryPlace(this.tables.get(key)!.home);
  }

  /** The element of a value at an index that is not a constant. */
  readonly pick: Picker = (given, index, root) => {
    const whole = concrete(given);
    const length = whole.parts?.length ?? (whole.type as LanesType).lanes;
    if (root && whole.parts) this.#facts.noteIndexed(root);
    const known = knownWord(index);
    if (known !== undefined && known < length) return atRunTime(partOfValue(whole, known));
    const willBeInMemory = root && this.#facts.assignmentsTo(root).size > 0 && whole.parts;
    if (willBeInMemory) return atRunTime(whole.parts![0]);
    const table = this.tableInBuffer(whole) ?? (length > MOST_COMPARED && this.#table(whole));
    if (table) return table.element(index).load();

    const choices = Array.from({ length }, (_, k) => leavesOf(partOfValue(whole, k)));
    const isChosen = choices.map((_, k) => index.eq(k));
    let next = 0;
    return assemble(partOfValue(whole, 0).type, (type) => {
      const leaf = next++;
      const value = choices.reduce(
        (other, choice, k) => select(isChosen[k], choice[leaf].value as Word, other),
        zeroOf(type).value as Word,
      );
      return datumOf(value);
    });
  };

  /** A local array that holds `whole`. One of constants and uniforms is filled only once. */
  #table(whole: Datum): MemoryPlace {
    const isLasting = leavesOf(whole).every(({ value }) => {
      const operand = value!.operand();
      return isConstant(operand) || this.#prologueIds.has(operand.id);
    });
    // An array that a function declares is a new value at each call, with the same contents.
    const key = nameOf(whole.type) + (isLasting ? JSON.stringify(operandsIn(whole)) : '');
    const isFilled = this.#arrays.has(key);
    const root: Definition = { kind: 'var', name: 'table', at: '', attributes: [] };
    const place = new MemoryPlace(this.#array(key, root, whole.type));
    if (!isLasting) place.store(whole);
    else if (!isFilled) this.#inPrologue(() => place.store(whole));
    return place;
  }
}

export const cellsIn = (type: WgslType): number => sizeOf(type) * cellsPerWord(type);

const operandsIn = (datum: Datum): Operand[] =>
  leavesOf(datum).map(({ value }) => value!.operand());

/** What a variable's words are to the host: its one vector type, its one scalar type, or `u32`. */
export function hostTypeOf(type: WgslType, stride: number): NumericType {
  const leaves = leafTypes(type) as LanesType[];
  const [{ scalar, kind, lanes }] = leaves;
  if (cellsOf(type) === 'shorts') return 'u16';
  if (scalar === 'bool' || leaves.some((leaf) => leaf.scalar !== scalar)) return 'u32';
  const isTiled = leaves.length === 1 && kind === 'lanes' && lanes !== 3 && stride % lanes === 0;
  return (isTiled ? irType(leaves[0]) : scalar) as NumericType;
}
