import { WgslError } from '../errors.ts';
import { END, locator, NAME, tokenise, type Token } from './tokens.ts';

/** Whatever walks the tree recurses, so its height is bounded. WGSL asks for 127 at least. */
const MOST_NESTING = 512;

/** A position in a shader's tokens, which the rules of the grammar move forward. */
export class Cursor {
  readonly #tokens: Token[];
  readonly #locate: (offset: number) => string;
  #position = 0;
  #depth = 0;

  constructor(source: string, file: string) {
    this.#locate = locator(file, source);
    this.#tokens = tokenise(source, this.#locate);
  }

  /** The `file:line:column` of the next token. */
  get at(): string {
    return this.#locate(this.peek().offset);
  }

  peek(ahead = 0): Token {
    return this.#tokens[this.#position + ahead] ?? this.#tokens.at(-1)!;
  }

  sees(...kinds: string[]): boolean {
    return kinds.includes(this.peek().kind);
  }

  next(): Token {
    return this.#tokens[this.#position++];
  }

  /** Passes the next token if it is of this kind. */
  takes(kind: string): boolean {
    if (this.peek().kind !== kind) return false;
    this.#position++;
    return true;
  }

  expect(kind: string, what = `'${kind}'`): Token {
    return this.peek().kind === kind ? this.next() : this.expected(what);
  }

  name(what = 'a name'): string {
    return this.expect(NAME, what).text;
  }

  /** Passes the first half of `--`, where the grammar has no use for the pair. */
  takeHalf(): string {
    const { text, offset } = this.peek();
    this.#tokens[this.#position] = { kind: text[1], text: text[1], offset: offset + 1 };
    return text[0];
  }

  /** Items between commas, through `end`. A comma may follow the last. */
  listUntil<T>(end: string, item: () => T, spelling = end): T[] {
    const items: T[] = [];
    while (!this.sees(end)) {
      items.push(item());
      if (!this.takes(',')) break;
    }
    this.expect(end, `',' or '${spelling}'`);
    return items;
  }

  /** Runs a rule one level down. It calls `deepen` for each further level that it builds in a loop. */
  nested<R>(rule: () => R): R {
    const depth = this.#depth;
    this.deepen();
    const result = rule();
    this.#depth = depth;
    return result;
  }

  deepen(): void {
    if (++this.#depth > MOST_NESTING) {
      this.refuse(`blocks and operators can nest or chain ${MOST_NESTING} deep at most`);
    }
  }

  expected(what: string): never {
    const { kind, text } = this.peek();
    const found = kind === END ? 'the end of the shader' : `'${text}'`;
    return this.refuse(`expected ${what}, but found ${found}`);
  }

  refuse(problem: string, at = this.at): never {
    throw new WgslError(at, problem);
  }
}
