import {
  accessedType,
  accessOf,
  buffersOf,
  positionsOf,
  type Names,
  type Position,
  slotWordsOf,
  statementsIn,
  vectorOf,
  type Access,
  type BufferMemory,
  type Kernel,
  type SlotMemory,
  type Type,
} from '@isobit/ir';
import { givenAt, type Given } from './given.ts';
import { SampledBuffer, wordNumber } from './sampled-buffer.ts';
import type { Helpers } from './values.ts';
import { WordArray, type ArrayShape } from './word-array.ts';

/** The names through which a pass sees one of the kernel's buffers. It declares those it uses. */
export interface PassBuffer {
  /** Its place in `buffersOf(kernel)`. */
  readonly binding: number;
  /** Absent if the pass does not read it. */
  readonly source?: string;
  /** Whether `source` is its first word in `packed_inputs`, and not a sampler of its own. */
  readonly isPacked: boolean;
  readonly words: string;
  readonly length: string;
}

const MOST_UNROLLED_FILL = 64;

/** All the memory that one pass touches, and the GLSL that reaches it. */
export class PassMemory {
  readonly buffers = new Map<string, PassBuffer>();
  readonly sampled = new Map<string, SampledBuffer>();
  readonly arrays = new Map<string, WordArray>();
  readonly declarations: string[] = [];
  /** What an invocation does before the kernel's body. */
  readonly setUpLines: string[] = [];
  readonly #positions = new Map<Access, Position>();
  readonly #accesses: [Access, Type, isStore: boolean][] = [];
  readonly #names: Names;
  readonly #helpers: Helpers;

  constructor(
    kernel: Kernel,
    outputs: readonly SlotMemory[],
    { samplers, fitting, given }: { samplers: number; fitting: readonly string[]; given: Given },
    names: Names,
    helpers: Helpers,
  ) {
    this.#names = names;
    this.#helpers = helpers;
    for (const [access, position] of positionsOf(kernel)) {
      const fits = position.bound !== undefined && fitting.includes(access.memory);
      this.#positions.set(access, { ...position, isInside: position.isInside || fits });
    }
    const measured = new Set<string>();
    for (const statement of statementsIn(kernel.body)) {
      const access = accessOf(statement);
      if (access)
        this.#accesses.push([access, accessedType(statement), statement.kind === 'store']);
      if (statement.kind === 'let' && statement.expression.kind === 'length')
        measured.add(statement.expression.memory);
    }
    const accessed = new Set(outputs.map(({ name }) => name));
    for (const [{ memory }] of this.#accesses) accessed.add(memory);

    const buffers = buffersOf(kernel);
    const read = buffers.filter(({ name, access }) => accessed.has(name) && access !== 'output');
    const packed = read.length > samplers ? read.slice(samplers - 1) : [];
    if (packed.length > 0) this.declarations.push('uniform usampler2D packed_inputs;');
    buffers.forEach((memory, binding) => {
      const { name } = memory;
      const source = read.includes(memory) ? names.claim(name) : undefined;
      const [words, length] = [names.claim(`${name}_words`), names.claim(`${name}_length`)];
      const isPacked = packed.includes(memory);
      this.buffers.set(name, { binding, source, isPacked, words, length });
      if (accessed.has(name)) given.add(words, givenAt(binding));
      if (source || measured.has(name)) given.add(length, givenAt(binding) + 1);
      if (isPacked) given.add(source!, givenAt(binding) + 2);
      else if (source) this.declarations.push(`uniform usampler2D ${source};`);
      if (accessed.has(name)) this.#addBuffer(memory);
    });
    for (const memory of kernel.memories) {
      if (memory.space === 'buffer' || !accessed.has(memory.name)) continue;
      const shape = { ...memory, words: memory.length * memory.stride, mayBeCut: false };
      this.setUpLines.push(...this.#addArray(memory.name, shape).zeroLines());
    }

    // Each access function claims its name now, before a value in the body can take it.
    for (const [access, type, isStore] of this.#accesses)
      this[isStore ? 'storer' : 'loader'](access, type);
  }

  /** Gives the text of a load from the text of its index. */
  loader(access: Access, type: Type): (index: string) => string {
    const array = this.arrays.get(access.memory);
    if (array) return array.loader(access, type);
    const name = this.sampled
      .get(access.memory)!
      .loader(type, access.offset, this.#positions.get(access));
    return (index) => `${name}(${index})`;
  }

  storer(access: Access, type: Type): (index: string, value: string) => string {
    return this.arrays.get(access.memory)!.storer(access, type);
  }

  #addArray(memory: string, shape: ArrayShape): WordArray {
    const accesses = this.#accesses.filter(([access]) => access.memory === memory);
    const array = new WordArray(shape, accesses, this.#names, this.#helpers);
    this.arrays.set(memory, array);
    return array;
  }

  #addBuffer(memory: BufferMemory): void {
    const { name, stride } = memory;
    const { source, isPacked, words, length } = this.buffers.get(name)!;
    // To the code that fills a slot, the whole slot is one element.
    const span = 'slot' in memory ? slotWordsOf(memory) : stride;
    const buffer = source
      ? new SampledBuffer(
          name,
          { source, isPacked, words, length: span === stride ? length : undefined },
          span,
          this.#names,
          this.#helpers,
        )
      : undefined;
    if (buffer) this.sampled.set(name, buffer);
    if (!('slot' in memory)) return;

    const shape = { name: `${name}_slot`, words: span, stride, mayBeCut: buffer !== undefined };
    const slot = this.#addArray(name, shape);
    if (!buffer) return void this.setUpLines.push(...slot.zeroLines());
    const start = wordNumber('index', span, 0);
    this.setUpLines.push(`${slot.room} = min(${words} - min(${start}, ${words}), ${span}u);`);
    this.setUpLines.push(...this.#fillLines(slot, buffer));
  }

  #fillLines(slot: WordArray, buffer: SampledBuffer): string[] {
    const lines: string[] = [];
    if (slot.words > MOST_UNROLLED_FILL) {
      const word = `${wordNumber('index', slot.words, 0)} + position`;
      const each = `${slot.name}[position] = ${buffer.word('word')};`;
      return [
        `for (uint position = 0u; position < ${slot.room}; position++) {`,
        `  uint word = ${word};`,
        `  ${each}`,
        '}',
      ];
    }
    for (let word = 0; word < slot.words; word += 4) {
      const type = vectorOf('u32', Math.min(slot.words - word, 4));
      lines.push(slot.assign(word, type, `${buffer.loader(type, word)}(index)`));
    }
    return lines;
  }
}
