/**
 * The functions through which a shader reaches one memory. WGSL leaves an access out of range to
 * the driver, and refuses a constant one, so each access that might be goes through a check.
 */
import { lanesOf, scalarOf, withScalar, wordLiteral, type Names, type Type } from '@isobit/ir';
import { isWholeCell, type Use } from './accesses.ts';
import type { Home } from './arrays.ts';
import { functionText, indent, LANE_NAMES, recast, typeName } from './spelling.ts';

/** A function's parameters after the first, and its result. */
interface Signature {
  readonly operands: readonly string[];
  readonly type: Type;
  readonly returns: boolean;
}

export class Accessors {
  readonly functions: string[] = [];
  readonly #home: Home;
  readonly #names: Names;
  readonly #defined = new Map<string, string>();

  constructor(home: Home, names: Names) {
    this.#home = home;
    this.#names = names;
  }

  /** The function that takes the use's index, and then its operands. */
  nameFor(use: Use): string {
    const { op, type, access } = use;
    const { memory, cell } = this.#home;
    const whole = isWholeCell(use, lanesOf(cell));
    const name = [
      `${memory.name.slice(0, 32)}_${op}`,
      ...(type === memory.type ? [] : [typeName(type)]),
      ...(access.offset === 0 ? [] : [`at${access.offset}`]),
      ...(!whole && lanesOf(type) === lanesOf(cell) ? ['unaligned'] : []),
      ...(use.isInside ? ['inside'] : []),
    ].join('_');
    return this.#define(name, 'index', signatureOf(op, type), () => {
      if (op === 'get') return whole ? this.#getCell(use) : this.#getWords(use);
      if (op === 'put') return whole ? this.#putCell(use) : this.#putWords(use);
      return this.#atomic(use);
    });
  }

  #define(wanted: string, first: string, signature: Signature, body: () => string[]): string {
    if (!this.#defined.has(wanted)) {
      const name = this.#names.claim(wanted);
      const type = typeName(signature.type);
      const parameters = [`${first}: u32`, ...signature.operands.map((each) => `${each}: ${type}`)];
      const head = `${name}(${parameters.join(', ')})${signature.returns ? ` -> ${type}` : ''}`;
      this.#defined.set(wanted, name);
      this.functions.push(functionText(head, body()));
    }
    return this.#defined.get(wanted)!;
  }

  /** Whether the word that lies `word` words after the start of element `index` exists. */
  #inside(word: number): string {
    const { length, memory } = this.#home;
    const ahead = Math.floor(word / memory.stride);
    // Never `index + ahead`, which could wrap.
    return ahead === 0 ? `index < ${length}` : `index < max(${length}, ${ahead}u) - ${ahead}u`;
  }

  /** The cell that holds that word. */
  #cellOf(word: number, index = 'index'): string {
    const { memory, cell, base } = this.#home;
    const width = lanesOf(cell);
    if (memory.stride % width !== 0)
      return `${wrapped(linear(index, memory.stride, word))} >> ${width / 2}u`;
    const position = linear(index, memory.stride / width, Math.floor(word / width));
    return base ? `${base} + ${position}` : position;
  }

  #componentOf(word: number): string {
    const [{ stride }, width] = [this.#home.memory, lanesOf(this.#home.cell)];
    if (width === 1) return '';
    if (stride % width === 0) return `.${LANE_NAMES[word % width]}`;
    return `[${wrapped(linear('index', stride, word))} & ${width - 1}u]`;
  }

  /** A function that finds a cell's page and does `act` to it. */
  #paged(verb: string, signature: Signature, act: (reference: string) => string[]): string {
    const { memory, pages, pageCells } = this.#home;
    const lines = (page: number): string[] =>
      act(`${pages[page]}[${page === 0 ? 'cell' : `cell - ${wordLiteral(page * pageCells)}`}]`);
    return this.#define(`${memory.name.slice(0, 32)}_${verb}_cell`, 'cell', signature, () =>
      pages.flatMap((_, page) => {
        if (page === pages.length - 1) return lines(page);
        const body = [...lines(page), ...(signature.returns ? [] : ['return;'])];
        return [`if (cell < ${wordLiteral((page + 1) * pageCells)}) {`, ...indent(body), '}'];
      }),
    );
  }

  #read(position: string): string {
    const { pages, cell, atomic } = this.#home;
    const read = (reference: string): string => (atomic ? `atomicLoad(&${reference})` : reference);
    if (pages.length === 1) return read(`${pages[0]}[${position}]`);
    const name = this.#paged('get', signatureOf('get', cell), (at) => [`return ${read(at)};`]);
    return `${name}(${position})`;
  }

  #write(position: string, value: string): string {
    const { pages, cell, atomic } = this.#home;
    const write = (reference: string, what: string): string =>
      atomic ? `atomicStore(&${reference}, ${what});` : `${reference} = ${what};`;
    if (pages.length === 1) return write(`${pages[0]}[${position}]`, value);
    const name = this.#paged('put', signatureOf('put', cell), (at) => [write(at, 'value')]);
    return `${name}(${position}, ${value});`;
  }

  /** Which lanes of a cell exist, where it can run past the last element. */
  #laneMask({ type, access }: Use, end = this.#home.length): string | undefined {
    const { memory } = this.#home;
    const ahead = lanesIn(type).map((lane) => Math.floor((access.offset + lane) / memory.stride));
    if (ahead.at(-1) === 0) return undefined;
    const vector = typeName(withScalar(type, 'u32'));
    return `${vector}(${ahead.map(wordLiteral).join(', ')}) < ${vector}(${end} - index)`;
  }

  #getCell(use: Use): string[] {
    const { type, access } = use;
    const { memory, cell, length } = this.#home;
    const [zero, mask] = [`${typeName(type)}()`, this.#laneMask(use)];
    const load = (index: string): string =>
      recast(this.#read(this.#cellOf(access.offset, index)), cell, type);
    if (use.isInside) return [`return ${load('index')};`];
    if (memory.space === 'buffer' && memory.access === 'input' && !this.#home.base) {
      // With no branch, a driver can have several loads in flight at once.
      const kept = mask ? this.#laneMask(use, `select(index, ${length}, inside)`) : 'inside';
      return [
        `let inside = ${this.#inside(0)};`,
        `return select(${zero}, ${load('select(0u, index, inside)')}, ${kept});`,
      ];
    }
    const value = mask ? `select(${zero}, ${load('index')}, ${mask})` : load('index');
    return [`if (${this.#inside(0)}) { return ${value}; }`, `return ${zero};`];
  }

  #putCell(use: Use): string[] {
    const { cell } = this.#home;
    const [position, mask] = [this.#cellOf(use.access.offset), this.#laneMask(use)];
    const value = recast('value', use.type, cell);
    if (use.isInside) return [this.#write(position, value)];
    const last = use.access.offset + lanesOf(cell) - 1;
    const write = `if (${this.#inside(last)}) { ${this.#write(position, value)} }`;
    if (!mask) return [write];
    const merged = `select(${this.#read(position)}, ${value}, ${mask})`;
    return [write, `else if (${this.#inside(0)}) { ${this.#write(position, merged)} }`];
  }

  /** One statement per lane, grouped under the check for the element that each falls in. */
  #byLane({ type, access, isInside }: Use, line: (word: number, lane: string) => string): string[] {
    const groups = new Map<string, string[]>();
    for (const lane of lanesIn(type)) {
      const check = this.#inside(access.offset + lane);
      const text = line(access.offset + lane, lanesOf(type) > 1 ? `.${LANE_NAMES[lane]}` : '');
      groups.set(check, [...(groups.get(check) ?? []), text]);
    }
    if (isInside) return [...groups.values()].flat();
    return [...groups].flatMap(([check, lines]) =>
      lines.length === 1
        ? `if (${check}) { ${lines[0]} }`
        : [`if (${check}) {`, ...indent(lines), '}'],
    );
  }

  #getWords(use: Use): string[] {
    const [from, to] = [scalarOf(this.#home.cell), scalarOf(use.type)];
    const lines = this.#byLane(use, (word, lane) => {
      const code = this.#read(this.#cellOf(word)) + this.#componentOf(word);
      return `value${lane} = ${recast(code, from, to)};`;
    });
    return [`var value = ${typeName(use.type)}();`, ...lines, 'return value;'];
  }

  #putWords(use: Use): string[] {
    return this.#byLane(use, (word, lane) =>
      this.#write(this.#cellOf(word), recast(`value${lane}`, scalarOf(use.type), this.#home.cell)),
    );
  }

  #atomic({ op, type, access, isInside }: Use): string[] {
    const { pages, cell } = this.#home;
    const signature = signatureOf(op, type);
    const position = this.#cellOf(access.offset);
    const act = (reference: string): string[] => atomicLines(op, `&${reference}`, type, cell);
    const operands = [position, ...signature.operands].join(', ');
    const lines =
      pages.length === 1
        ? act(`${pages[0]}[${position}]`)
        : [`return ${this.#paged(op, signature, act)}(${operands});`];
    if (isInside) return lines;
    return [`if (index >= ${this.#home.length}) { return ${type}(); }`, ...lines];
  }
}

/** What accessors call their own parameters and values, so no array may be named so. */
export const ACCESSOR_LOCALS = ['index', 'cell', 'value', 'expected', 'inside', 'old', 'attempt'];

function signatureOf(op: Use['op'], type: Type): Signature {
  const operands = op === 'compareExchange' ? ['expected', 'value'] : ['value'];
  return { operands: op === 'get' || op === 'load' ? [] : operands, type, returns: op !== 'put' };
}

function atomicLines(op: Use['op'], pointer: string, type: Type, cell: Type): string[] {
  const stored = (code: string): string => recast(code, type, cell);
  const seen = (code: string): string => recast(code, cell, type);
  const retry = (lines: string[]): string[] => [
    `var old = ${type}();`,
    'loop {',
    ...indent(lines),
    '}',
    'return old;',
  ];
  if (op === 'load') return [`return ${seen(`atomicLoad(${pointer})`)};`];
  if (op === 'compareExchange') {
    // WGSL's exchange may fail although the values matched.
    return retry([
      `let attempt = atomicCompareExchangeWeak(${pointer}, ${stored('expected')}, ${stored('value')});`,
      `old = ${seen('attempt.old_value')};`,
      'if (attempt.exchanged || old != expected) { break; }',
    ]);
  }
  if (type !== cell && (op === 'min' || op === 'max')) {
    // A pool's words are unsigned, so its own min and max would order signed values wrongly.
    return retry([
      `old = ${seen(`atomicLoad(${pointer})`)};`,
      `let attempt = atomicCompareExchangeWeak(${pointer}, ${stored('old')}, ${stored(`${op}(old, value)`)});`,
      'if (attempt.exchanged) { break; }',
    ]);
  }
  const name = `atomic${op[0].toUpperCase()}${op.slice(1)}`;
  return [`return ${seen(`${name}(${pointer}, ${stored('value')})`)};`];
}

function lanesIn(type: Type): number[] {
  return Array.from({ length: lanesOf(type) }, (_, lane) => lane);
}

function linear(index: string, scale: number, offset: number): string {
  const scaled = scale === 1 ? index : `${index} * ${wordLiteral(scale)}`;
  return offset === 0 ? scaled : `${scaled} + ${wordLiteral(offset)}`;
}

function wrapped(code: string): string {
  return code.includes(' ') ? `(${code})` : code;
}
