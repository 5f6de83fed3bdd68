/** Variables that live in words: buffers, workgroup memory and indexed arrays. */
import {
  construct,
  countedLoop,
  define,
  greatestDivisor,
  scalarOf,
  select,
  u32,
  when,
  withScalar,
  type Access,
  type AtomicOp,
  type Type,
  type Value,
} from '@isobit/ir';
import type { Word } from '../builtins/table.ts';
import {
  composite,
  datumOf,
  knownWord,
  requireValueType,
  zeroOf,
  type Datum,
} from '../language/datum.ts';
import {
  irType,
  laneSizeOf,
  lanesType,
  openArrayOf,
  partTypes,
  sizeOf,
  strideOf,
  type LanesType,
  type WgslType,
} from '../language/types.ts';
import type { Definition } from '../syntax/tree.ts';
import { cellsOf, cellsPerWord, loadCells, storeCells, type CellAddress } from './cells.ts';
import type { Facts } from './facts.ts';
import { declareVariable, read, spaceOf, write, type Place } from './places.ts';

/** A variable, and the IR memory that holds it. */
export interface Home {
  readonly root: Definition;
  readonly type: WgslType;
  readonly memory: string;
  readonly facts: Facts;
}

interface Address {
  /** The word is `word`, plus each index times its step. */
  readonly word: number;
  readonly steps: readonly (readonly [index: Word, words: number])[];
  readonly member: string;
  /** Whether every index is in range, where the IR's own rule would not see to it. */
  readonly isInside?: Value<'bool'>;
}

/** The array that fills a variable, looking through structs of one member. */
function mainArrayOf(type: WgslType): WgslType | undefined {
  if (type.kind !== 'struct') return type.kind === 'array' ? type : undefined;
  const [only, ...others] = partTypes(type);
  return others.length === 0 && sizeOf(only) === type.size ? mainArrayOf(only) : undefined;
}

/** The cells in an element of the IR memory: as many as every computed index is a multiple of. */
export function strideIn({ root, type, facts }: Home): number {
  const array = openArrayOf(type) ?? mainArrayOf(type);
  const step = array?.kind === 'array' ? strideOf(array) : 0;
  if (cellsOf(type) === 'words with halves') return facts.stride(root, 1);
  return facts.stride(root, greatestDivisor(sizeOf(type), step) * cellsPerWord(type));
}

export class MemoryPlace implements Place {
  readonly type: WgslType;
  readonly root: Definition;
  readonly #home: Home;
  readonly #address: Address;

  constructor(home: Home, type = home.type, address: Address = { word: 0, steps: [], member: '' }) {
    this.type = type;
    this.root = home.root;
    this.#home = home;
    this.#address = address;
  }

  get space(): string {
    return spaceOf(this);
  }

  /** The same words as another type. */
  retyped(type: WgslType): MemoryPlace {
    return new MemoryPlace(this.#home, type, this.#address);
  }

  part(position: number): MemoryPlace {
    const { type } = this;
    const { word, member } = this.#address;
    if (type.kind === 'struct') {
      const { name, type: inner, offset } = type.members[position];
      const address = { ...this.#address, word: word + offset, member: `${member}.${name}` };
      return new MemoryPlace(this.#home, inner, address);
    }
    if (type.kind === 'array' && type.length === 0) return this.element(u32(position));
    const [inner, step] = this.#elements();
    return new MemoryPlace(this.#home, inner, { ...this.#address, word: word + position * step });
  }

  element(index: Word): MemoryPlace {
    const [inner, step] = this.#elements();
    const { type, root, facts } = this.#home;
    strideIn(this.#home);
    const isChecked =
      cellsOf(type) !== 'words with halves' &&
      facts.stride(root, step * cellsPerWord(type)) === step * cellsPerWord(type) &&
      this.type === mainArrayOf(type);
    let { isInside } = this.#address;
    if (!isChecked) {
      const length = this.type.kind === 'lanes' ? this.type.lanes : sizeOf(this.type) / step;
      const fits = index.lt(this.openLength() ?? length);
      isInside = isInside?.and(fits) ?? fits;
    }
    const steps = [...this.#address.steps, [index, step] as const];
    return new MemoryPlace(this.#home, inner, { ...this.#address, steps, isInside });
  }

  /** The length of an array that fills the rest of its buffer. */
  openLength(): Word | undefined {
    if (this.type.kind !== 'array' || this.type.length > 0) return undefined;
    let stride = strideIn(this.#home) / cellsPerWord(this.#home.type);
    let whole = define('u32', { kind: 'length', memory: this.#home.memory });
    if (cellsOf(this.#home.type) === 'words with halves') [whole, stride] = [whole.mul(2), 0.5];
    return whole.sub(this.#address.word / stride).div(strideOf(this.type) / stride);
  }

  load(): Datum {
    requireValueType(this.type);
    if (this.type.kind !== 'lanes') {
      const parts = partTypes(this.type).map((_, k) => this.part(k).load());
      return composite(this.type, parts);
    }
    const type = irType(this.type);
    const loaded = loadCells(this.#cells(), storedType(type)) as Word;
    const { isInside } = this.#address;
    return datumOf((isInside ? select(isInside, loaded, 0) : loaded).to(scalarOf(type)));
  }

  store({ parts, value }: Datum): void {
    if (parts) return parts.forEach((part, k) => this.part(k).store(part));
    const store = storeCells(this.#cells(), value!.to(scalarOf(storedType(value!.type))));
    this.#ifInside(store);
  }

  /** Zeroes it, with a loop over any long array. */
  clear(): void {
    const { type } = this;
    if (sizeOf(type) <= 16) return this.store(zeroOf(type));
    if (type.kind !== 'array') return partTypes(type).forEach((_, k) => this.part(k).clear());
    countedLoop(u32(0), u32(type.length), (index) => this.element(index).clear());
  }

  update(op: AtomicOp, ...values: Word[]): Word {
    const [access, type] = [this.#cells().accessAt(0), irType(this.type as LanesType) as 'u32'];
    const args = values.map((value) => value.operand());
    const apply = (): Word => define(type, { kind: 'atomic', op, args, ...access });
    if (!this.#address.isInside) return apply();
    const earlier = declareVariable(construct(type, [0]), 'earlier');
    this.#ifInside(() => write(earlier, apply()));
    return read(earlier) as Word;
  }

  #elements(): [type: WgslType, step: number] {
    const { type } = this;
    if ('element' in type) return [type.element, strideOf(type)];
    return [lanesType((type as LanesType).scalar), laneSizeOf(type as LanesType)];
  }

  #ifInside(act: () => void): void {
    const { isInside } = this.#address;
    if (isInside) when(isInside, act);
    else act();
  }

  #cells(): CellAddress {
    const { type, memory } = this.#home;
    const { word: first, steps, member } = this.#address;
    const [cells, perWord] = [cellsOf(type), cellsPerWord(type)];
    /** In elements of this many words. */
    const indexAt = (word: number, size: number): Word =>
      steps
        .map(([each, words]) => (words === size ? each : each.mul(words / size)))
        .reduce(sum, u32(Math.floor(word / size)));
    const halfAt = (ahead: number): Word => indexAt(first + ahead, 0.5);
    const accessAt = (ahead: number): Access => {
      const [word, size] = [first + ahead, strideIn(this.#home) / perWord];
      if (cells === 'words with halves')
        return { memory, index: halfAt(ahead).shr(1).operand(), offset: 0 };
      const index = indexAt(word, size).operand();
      return { memory, index, offset: (word % size) * perWord, member };
    };
    return { cells, accessAt, halfAt };
  }
}

const sum = (a: Word, b: Word): Word => (knownWord(a) === 0 ? b : b.add(a));

const storedType = (type: Type): Type =>
  scalarOf(type) === 'bool' ? withScalar(type, 'u32') : type;
