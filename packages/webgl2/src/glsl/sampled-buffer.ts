import { lanesOf, withScalar, wordLiteral, type Names, type Position, type Type } from '@isobit/ir';
import { MOST_WORDS } from '../layout.ts';
import { FETCH_RUN, KEEP_FROM, PICK } from './library.ts';
import { bitcast, LANES, typeName, type Helpers } from './values.ts';

/** The number of the word `offset` into element `index`. A huge index stays out of range, unless it `mayWrap`. */
export function wordNumber(index: string, stride: number, offset: number, mayWrap = false): string {
  const held = mayWrap ? index : `min(${index}, ${wordLiteral(Math.ceil(MOST_WORDS / stride))})`;
  return `${held}${stride > 1 ? ` * ${wordLiteral(stride)}` : ''}${offset > 0 ? ` + ${wordLiteral(offset)}` : ''}`;
}

function swizzle(first: number, lanes: number): string {
  return lanes === 4 ? '' : `.${LANES.slice(first, first + lanes)}`;
}

export interface SampledNames {
  /** Its sampler, or if it is packed with others the variable that holds its first word. */
  readonly source: string;
  readonly isPacked: boolean;
  /** The variable that holds how many words are bound. */
  readonly words: string;
  /** The same for elements, unless they are read a slot at a time. */
  readonly length?: string;
}

/** The GLSL that reads a buffer from its texture. */
export class SampledBuffer {
  readonly #glsl: SampledNames;
  readonly #stride: number;
  readonly #stem: string;
  readonly #names: Names;
  readonly #helpers: Helpers;
  readonly #loaders = new Map<string, string>();

  constructor(stem: string, glsl: SampledNames, stride: number, names: Names, helpers: Helpers) {
    this.#stem = stem;
    this.#glsl = glsl;
    this.#stride = stride;
    this.#names = names;
    this.#helpers = helpers;
  }

  /** The texel that holds a word, whether it is bound or not. */
  fetch(word: string): string {
    return `fetch(${this.#place(word)})`;
  }

  /** One word, likewise. */
  word(word: string): string {
    this.#helpers.add(PICK);
    return `pick(${this.fetch(word)}, ${word})`;
  }

  /** The name of a function that loads a `type` from `offset` words into an element. */
  loader(type: Type, offset: number, position?: Position): string {
    const [alignment, isInside] = [position?.alignment ?? 1, position?.isInside ?? false];
    const key = `${type} ${offset} ${lanesOf(type) > 1 ? alignment : 1} ${isInside}`;
    if (this.#loaders.has(key)) return this.#loaders.get(key)!;
    const name = this.#names.claim(`${this.#stem}_at${offset > 0 ? `_word${offset}` : ''}`);
    this.#loaders.set(key, name);
    const [lanes, words] = [lanesOf(type), withScalar(type, 'u32')];
    const lines = this.#loadLines(lanes, offset, alignment);
    const zero = lanes === 1 ? '0u' : `${typeName(words)}(0u)`;
    const { words: end, length } = this.#glsl;
    const staysInElement = offset + lanes <= this.#stride;
    if (!isInside && !staysInElement) this.#helpers.add(KEEP_FROM);
    const widened = lanes === 4 ? 'value' : `uvec4(value${', 0u'.repeat(4 - lanes)})`;
    const bound = isInside
      ? 'value'
      : staysInElement
        ? `${length ? `element < ${length}` : `word < ${end}`} ? value : ${zero}`
        : `keep_from(${end}, word, ${widened}, uvec4(0u))${swizzle(0, lanes)}`;
    const mayWrap = isInside || (staysInElement && length !== undefined);
    this.#helpers.add(`${typeName(type)} ${name}(uint element) {
  uint word = ${wordNumber('element', this.#stride, offset, mayWrap)};
  ${lines.join('\n  ')}
  return ${bitcast(bound, words, type)};
}`);
    return name;
  }

  #loadLines(lanes: number, offset: number, alignment: number): string[] {
    const stride = this.#stride;
    const texel = this.fetch('word');
    const value = `${lanes === 1 ? 'uint' : `uvec${lanes}`} value =`;
    if (stride % 4 === 0 && (offset % 4) + lanes <= 4) {
      return [`${value} ${texel}${swizzle(offset % 4, lanes)};`];
    }
    if (lanes === 1) return [`${value} ${this.word('word')};`];
    if (alignment === 4) return [`${value} ${texel}${swizzle(0, lanes)};`];
    if (lanes === 2 && (alignment === 2 || (stride % 2 === 0 && offset % 2 === 0))) {
      return [`uvec4 run = ${texel};`, `${value} (word & 2u) == 0u ? run.xy : run.zw;`];
    }
    this.#helpers.add(FETCH_RUN);
    return [`${value} fetch_run(${this.#place('word')}, ${lanes}u)${swizzle(0, lanes)};`];
  }

  #place(word: string): string {
    const { source, isPacked } = this.#glsl;
    return isPacked ? `packed_inputs, ${source} + ${word}` : `${source}, ${word}`;
  }
}
