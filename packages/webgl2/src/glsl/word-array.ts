import {
  isConstant,
  lanesOf,
  withScalar,
  wordLiteral,
  type Access,
  type Names,
  type Type,
} from '@isobit/ir';
import { texelsFor } from '../layout.ts';
import { wordNumber } from './sampled-buffer.ts';
import { bitcast, LANES, typeName, type Helpers } from './values.ts';

const MOST_UNROLLED = 16;

const lanesUpTo = (count: number): number[] => Array.from({ length: count }, (_, lane) => lane);

export interface ArrayShape {
  readonly name: string;
  readonly words: number;
  readonly stride: number;
  readonly mayBeCut: boolean;
}

/** The GLSL for an invocation's own memory: a local array, or its slot of an output. */
export class WordArray {
  readonly name: string;
  readonly words: number;
  /** For a slot that can be read, a variable with how many of its words the buffer has room for. */
  readonly room: string | undefined;
  /** What holds it if every access is to a fixed word. A driver may keep any array in memory. */
  readonly #vectors: readonly string[] | undefined;
  readonly #stride: number;
  readonly #names: Names;
  readonly #helpers: Helpers;
  readonly #functions = new Map<string, string>();

  constructor(
    shape: ArrayShape,
    accesses: readonly (readonly [Access, Type, ...unknown[]])[],
    names: Names,
    helpers: Helpers,
  ) {
    this.name = names.claim(shape.name);
    this.words = shape.words;
    this.room = shape.mayBeCut ? names.claim(`${shape.name}_room`) : undefined;
    this.#stride = shape.stride;
    this.#names = names;
    this.#helpers = helpers;
    const { words } = shape;
    const isFixed = accesses.every(([access, type]) => this.#fixedWord(access, type) !== undefined);
    if (isFixed && (words < 4 || (words % 4 === 0 && words <= MOST_UNROLLED)))
      this.#vectors = lanesUpTo(texelsFor(words)).map((k) =>
        k ? names.claim(shape.name) : this.name,
      );
    const declared = this.#vectors
      ? `uvec4 ${this.#vectors.join(', ')}`
      : `uint ${this.name}[${words}]`;
    helpers.add(`${declared};${this.room ? `\nuint ${this.room};` : ''}`);
  }

  /** The four words from `word` on, which is a multiple of four. */
  texel(word: string): string {
    const lanes = lanesUpTo(4).map((k) => `${this.name}[${word} + ${k}u]`);
    return (
      this.#vectors?.reduce((rest, vector, k) => `${word} == ${4 * k}u ? ${vector} : ${rest}`) ??
      `uvec4(${lanes.join(', ')})`
    );
  }

  zeroLines(): string[] {
    const { name, words } = this;
    if (words <= MOST_UNROLLED) return lanesUpTo(words).map((word) => `${this.#at(word)} = 0u;`);
    return [`for (uint word = 0u; word < ${words}u; word++) ${name}[word] = 0u;`];
  }

  /** Gives the text of a load from the text of its index. */
  loader(access: Access, type: Type): (index: string) => string {
    const words = withScalar(type, 'u32');
    const gather = (lane: (position: number) => string): string => {
      const lanes = lanesUpTo(lanesOf(type)).map(lane).join(', ');
      return bitcast(words === 'u32' ? lanes : `${typeName(words)}(${lanes})`, words, type);
    };
    const first = this.#fixedWord(access, type);
    if (first !== undefined) {
      const fixed = (word: number): string =>
        `${this.room ? `${word}u < ${this.room} ? ` : ''}${this.#at(word)}${this.room ? ' : 0u' : ''}`;
      const code = gather((lane) => fixed(first + lane));
      return () => (this.room && type === 'u32' ? `(${code})` : code);
    }
    const end = this.room ?? wordLiteral(this.words);
    const name = this.#define('at', access, type, (own) => [
      `${typeName(type)} ${own}(uint element) {`,
      `  uint word = ${wordNumber('element', this.#stride, access.offset)};`,
      `  return ${gather((lane) => `${plus(lane)} < ${end} ? ${this.name}[${plus(lane)}] : 0u`)};`,
      '}',
    ]);
    return (index) => `${name}(${index})`;
  }

  /** Gives the line of a store from the text of its index and value. */
  storer(access: Access, type: Type): (index: string, value: string) => string {
    const words = withScalar(type, 'u32');
    const lanes = lanesUpTo(lanesOf(type));
    const part = (lane: number): string => (words === 'u32' ? 'run' : `run.${LANES[lane]}`);
    const first = this.#fixedWord(access, type);
    if (first !== undefined) return (_, value) => this.assign(first, type, value);
    const name = this.#define('put', access, type, (own) => [
      `void ${own}(uint element, ${typeName(type)} value) {`,
      `  uint word = ${wordNumber('element', this.#stride, access.offset)};`,
      `  ${typeName(words)} run = ${bitcast('value', type, words)};`,
      ...lanes.map(
        (k) => `  if (${plus(k)} < ${this.words}u) ${this.name}[${plus(k)}] = ${part(k)};`,
      ),
      '}',
    ]);
    return (index, value) => `${name}(${index}, ${value});`;
  }

  /** The line that puts `value` at a word known to lie inside the array. */
  assign(first: number, type: Type, value: string): string {
    const words = withScalar(type, 'u32');
    const bits = bitcast(value, type, words);
    if (words === 'u32') return `${this.#at(first)} = ${bits};`;
    const parts = lanesUpTo(lanesOf(type)).map(
      (lane) => `${this.#at(first + lane)} = run.${LANES[lane]};`,
    );
    return `{ ${typeName(words)} run = ${bits}; ${parts.join(' ')} }`;
  }

  #at(word: number): string {
    return this.#vectors
      ? `${this.#vectors[word >> 2]}.${LANES[word & 3]}`
      : `${this.name}[${word}]`;
  }

  /** The first word of an access that is known to lie inside the array. */
  #fixedWord({ index, offset }: Access, type: Type): number | undefined {
    const first = isConstant(index) ? index.bits[0] * this.#stride + offset : Infinity;
    return first + lanesOf(type) <= this.words ? first : undefined;
  }

  #define(verb: string, { offset }: Access, type: Type, lines: (name: string) => string[]): string {
    const key = `${verb} ${type} ${offset}`;
    if (!this.#functions.has(key)) {
      const name = this.#names.claim(`${this.name}_${verb}${offset > 0 ? `_word${offset}` : ''}`);
      this.#functions.set(key, name);
      this.#helpers.add(lines(name).join('\n'));
    }
    return this.#functions.get(key)!;
  }
}

function plus(lane: number): string {
  return lane === 0 ? 'word' : `word + ${lane}u`;
}
