import {
  isConstant,
  type Block,
  type Constant,
  type Expression,
  type Operand,
  type Reference,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import type { Type } from '../types.ts';
import { hasEffect, operandsOf, statementsIn } from '../walk.ts';
import { wordLiteral } from './literals.ts';
import type { Names } from './names.ts';

/** An expression's text. One that is `compound` needs parentheses when it is an operand. */
export interface Text {
  readonly code: string;
  readonly compound?: boolean;
}

export type Print = (operand: Operand) => Text;

/** What differs between the C-like shading languages. */
export interface Dialect {
  constant(constant: Constant): Text;
  /** Printing an operand twice repeats its text, so pass it to a helper function instead. */
  expression(expression: Exclude<Expression, { kind: 'get' }>, type: Type, print: Print): Text;
  /** Such as `let x = 1u`, with no semicolon. */
  declaration(name: string, type: Type, value: string, mutable: boolean): string;
  /** A statement that evaluates `value` for its effect alone. */
  discard(value: string): string;
  /** Whole lines. */
  effect(statement: StatementOf<'store' | 'barrier'>, print: Print): string[];
  /** What opens a loop with no condition. */
  readonly endlessLoop: string;
}

const LONGEST_INLINE = 72;

export function parenthesised({ code, compound }: Text): string {
  return compound ? `(${code})` : code;
}

/**
 * The lines of a function's body. A value that is used once and has no name of its own is written
 * where it is used, as long as nothing in between could change it.
 */
export function printBlock(
  body: Block,
  dialect: Dialect,
  names: Names,
  parameters: ReadonlyMap<number, string> = new Map(),
): string[] {
  return new BlockPrinter(body, dialect, names, parameters).lines;
}

class BlockPrinter {
  readonly lines: string[] = [];
  readonly #dialect: Dialect;
  readonly #names: Names;
  readonly #texts = new Map<number, Text>();
  readonly #uses = new Map<number, number>();
  /** Values waiting to be written at their one use. */
  readonly #pending = new Map<number, Reference>();
  #depth = 0;
  #temporaries = 0;

  constructor(
    body: Block,
    dialect: Dialect,
    names: Names,
    parameters: ReadonlyMap<number, string>,
  ) {
    this.#dialect = dialect;
    this.#names = names;
    for (const [id, code] of parameters) this.#texts.set(id, { code });
    for (const operand of statementsIn(body).flatMap(operandsOf)) {
      if (!isConstant(operand)) this.#uses.set(operand.id, (this.#uses.get(operand.id) ?? 0) + 1);
    }
    this.#block(body);
  }

  readonly #print: Print = (operand) => {
    if (isConstant(operand)) return this.#dialect.constant(operand);
    this.#pending.delete(operand.id);
    return this.#texts.get(operand.id)!;
  };

  #line(text: string): void {
    this.lines.push('  '.repeat(this.#depth) + text);
  }

  /** Writes a statement that may change what the waiting values read, so they go first. */
  #effect(...lines: string[]): void {
    for (const value of this.#pending.values())
      this.#declare(value, this.#texts.get(value.id)!.code);
    this.#pending.clear();
    for (const line of lines) this.#line(line);
  }

  #name({ id }: Reference, wanted: string | undefined): string {
    const code = this.#names.claim(wanted ?? `t${this.#temporaries++}`);
    this.#texts.set(id, { code });
    return code;
  }

  #declare(value: Reference, code: string, name?: string, mutable = false): void {
    this.#line(`${this.#dialect.declaration(this.#name(value, name), value.type, code, mutable)};`);
  }

  #block(block: Block): void {
    this.#depth++;
    for (const statement of block) this.#statement(statement);
    this.#effect();
    this.#depth--;
  }

  #let({ result, expression, name }: StatementOf<'let'>): void {
    const text =
      expression.kind === 'get'
        ? this.#texts.get(expression.variable.id)!
        : this.#dialect.expression(expression, result.type, this.#print);
    const uses = this.#uses.get(result.id) ?? 0;
    const isFixed =
      expression.kind === 'uniform' ||
      expression.kind === 'builtin' ||
      expression.kind === 'length';
    if (hasEffect(expression) || expression.kind === 'atomic') {
      this.#effect();
      if (uses === 0) this.#line(`${this.#dialect.discard(text.code)};`);
      else this.#declare(result, text.code, name);
    } else if (
      name === undefined &&
      (isFixed || (uses === 1 && text.code.length <= LONGEST_INLINE))
    ) {
      this.#texts.set(result.id, text);
      if (!isFixed) this.#pending.set(result.id, result);
    } else {
      this.#declare(
        result,
        text.code,
        name ?? (expression.kind === 'get' ? `${text.code}_now` : undefined),
      );
    }
  }

  #for({ counter, from, to, step, body, name }: StatementOf<'for'>): void {
    const first = this.#print(from).code;
    // Declares the bound if it is still waiting, so that it is evaluated once.
    this.#effect();
    const counterName = this.#name(counter, name ?? 'k');
    const start = this.#dialect.declaration(counterName, 'u32', first, true);
    this.#line(
      `for (${start}; ${counterName} < ${parenthesised(this.#print(to))}; ${counterName} += ${wordLiteral(step)}) {`,
    );
    this.#block(body);
    this.#line('}');
  }

  #statement(statement: Statement): void {
    switch (statement.kind) {
      case 'let':
        return this.#let(statement);
      case 'var':
        return this.#declare(
          statement.variable,
          this.#print(statement.value).code,
          statement.name,
          true,
        );
      case 'set':
        return this.#effect(
          `${this.#texts.get(statement.variable.id)!.code} = ${this.#print(statement.value).code};`,
        );
      case 'store':
      case 'barrier':
        return this.#effect(...this.#dialect.effect(statement, this.#print));
      case 'if':
        this.#effect(`if (${this.#print(statement.condition).code}) {`);
        this.#block(statement.accept);
        if (statement.reject.length > 0) this.#line('} else {');
        this.#block(statement.reject);
        return this.#line('}');
      case 'loop':
        this.#effect(`${this.#dialect.endlessLoop} {`);
        this.#block(statement.body);
        return this.#line('}');
      case 'for':
        return this.#for(statement);
      case 'return':
        return this.#effect(
          statement.value ? `return ${this.#print(statement.value).code};` : 'return;',
        );
      case 'emit':
        throw new Error('collectives are lowered before a kernel is printed');
      case 'break':
      case 'continue':
        return this.#effect(`${statement.kind};`);
      default:
        throw new Error(`a shading language has no ${statement.kind} statement`);
    }
  }
}
