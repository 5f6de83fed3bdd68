/** Splits a shader into tokens, and tells the brackets of template lists from comparisons. */
import { WgslError } from '../errors.ts';

export interface Token {
  /** A keyword or symbol is its own kind. The others are in angle brackets, such as `NAME`. */
  readonly kind: string;
  readonly text: string;
  readonly offset: number;
}

export const NAME = '<name>';
export const LITERAL = '<literal>';
export const TEMPLATE_START = '<template start>';
export const TEMPLATE_END = '<template end>';
export const END = '<end>';

const KEYWORD =
  /^(_|alias|break|case|const|const_assert|continue|continuing|default|diagnostic|discard|else|enable|fn|for|if|let|loop|override|requires|return|struct|switch|var|while)$/;
const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/g;
const BLANK = /[\s\u0085\u200e\u200f]+|\/\/[^\n\v\f\r\u0085\u2028\u2029]*/y;
const WORD = /[_\p{XID_Start}]\p{XID_Continue}*/uy;
const NUMBER =
  /(?:0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+)(?:p[+-]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\w*/iy;
const SYMBOL = /<<=|>>=|&&|\|\||\+\+|--|->|<<|>>|[-+*/%&|^=!<>]=|[-+*/%&|^=!<>~@{}()[\]:,;.]/y;
const ENDS_EXPRESSION = /^(?:[;{:]|(?:[-+*/%&|^]|<<|>>)?=)$/;

/** Gives the `file:line:column` of an offset into `source`. */
export function locator(file: string, source: string): (offset: number) => string {
  const breaks = Array.from(source.matchAll(LINE_BREAK), (found) => found.index + found[0].length);
  const starts = [source.startsWith('\ufeff') ? 1 : 0, ...breaks];
  return (offset) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (starts[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    return `${file}:${low + 1}:${offset - starts[low] + 1}`;
  };
}

export function tokenise(source: string, locate: (offset: number) => string): Token[] {
  const tokens: Token[] = [];
  const templates = new TemplateFinder(tokens);
  let offset = 0;
  const match = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = offset;
    return pattern.exec(source)?.[0];
  };
  const add = (kind: string, text: string): void => {
    tokens.push({ kind, text, offset });
    offset += text.length;
  };

  while (offset < source.length) {
    let text: string | undefined;
    if ((text = match(BLANK))) offset += text.length;
    else if (source.startsWith('/*', offset)) offset = commentEnd(source, offset, locate);
    else if ((text = match(NUMBER))) add(LITERAL, text);
    else if ((text = match(WORD))) add(kindOfWord(text), text);
    else if (source[offset] === '>' && templates.close()) add(TEMPLATE_END, '>');
    else if ((text = match(SYMBOL))) {
      templates.see(text);
      add(text, text);
    } else {
      const character = String.fromCodePoint(source.codePointAt(offset)!);
      throw new WgslError(locate(offset), `${JSON.stringify(character)} has no meaning in WGSL`);
    }
  }
  add(END, '');
  return tokens;
}

function kindOfWord(word: string): string {
  if (word === 'true' || word === 'false') return LITERAL;
  return KEYWORD.test(word) ? word : NAME;
}

/** Block comments nest. */
function commentEnd(source: string, start: number, locate: (offset: number) => string): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  for (let depth = 0, mark; (mark = marks.exec(source));) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  throw new WgslError(locate(start), 'this comment never ends');
}

/** WGSL's rule for telling `array<f32, 4>` from `a < b`: a `>` follows at the same depth. */
class TemplateFinder {
  readonly #tokens: Token[];
  readonly #pending: { position: number; depth: number }[] = [];
  #depth = 0;

  constructor(tokens: Token[]) {
    this.#tokens = tokens;
  }

  /** Whether a `>` here ends a template list, whose start is then marked. */
  close(): boolean {
    if (this.#pending.at(-1)?.depth !== this.#depth) return false;
    const { position } = this.#pending.pop()!;
    this.#tokens[position] = { ...this.#tokens[position], kind: TEMPLATE_START };
    return true;
  }

  see(symbol: string): void {
    const previous = this.#tokens.at(-1);
    const followsName = previous?.kind === NAME || previous?.kind === 'var';
    if (symbol === '<' && followsName) {
      this.#pending.push({ position: this.#tokens.length, depth: this.#depth });
    }
    if (symbol === '(' || symbol === '[') this.#depth++;
    if ([')', ']', '&&', '||'].includes(symbol)) {
      while ((this.#pending.at(-1)?.depth ?? -1) >= this.#depth) this.#pending.pop();
      if (symbol.length === 1) this.#depth = Math.max(this.#depth - 1, 0);
    }
    if (ENDS_EXPRESSION.test(symbol)) this.#pending.length = this.#depth = 0;
  }
}
