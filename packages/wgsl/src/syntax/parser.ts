/**
 * wgsl_reflect's parser, with the rules replaced that misread a shader or evaluate part of it.
 * Where its nodes hold an expression, a type or an attribute, they hold one from `tree.ts`.
 */
import * as Reflect from '#wgsl-reflect';
import { WgslError } from '../errors.ts';
import { LITERAL, TEMPLATE_END, TEMPLATE_START } from './tokens.ts';
import type { Attribute, Expression, Name } from './tree.ts';

const { tokens: symbols, keywords } = Reflect.TokenTypes;
const MOST_NESTING = 255;

const asTheirs = (node: Expression | Attribute[]): never => node as never;
export const asOurs = <T = Expression>(node: unknown): T => node as T;

export class Parser extends Reflect.WgslParser {
  /** Where each statement and declaration starts. */
  readonly places = new Map<object, string>();
  readonly #locate: (offset: number) => string;
  /** The position of the first token of each operand. */
  readonly #starts = new Map<object, number>();
  #depth = 0;

  constructor(locate: (offset: number) => string) {
    super();
    this.#locate = locate;
    // It would otherwise lay out each type as it goes.
    this._exec.reflection.updateAST = () => {};
  }

  get here(): string {
    return this.#locate(this._peek().start);
  }

  #nested<R>(read: () => R): R {
    if (++this.#depth > MOST_NESTING) {
      throw new WgslError(this.here, `this is nested more than ${MOST_NESTING} deep`);
    }
    const result = read();
    this.#depth--;
    return result;
  }

  #placed<N extends object | null>(read: () => N): N {
    while (this._match(symbols.semicolon));
    const at = this.here;
    const node = this.#nested(read);
    if (node) this.places.set(node, at);
    return node;
  }

  /** A comma may follow the last item. */
  #listUntil(end: Reflect.TokenType): Expression[] {
    const items: Expression[] = [];
    while (!this._check(end)) {
      items.push(asOurs(this._short_circuit_or_expression()));
      if (!this._match(symbols.comma)) break;
    }
    this._consume(end, `Expected '${end.rule}'`);
    return items;
  }

  #name(what: string): Name {
    const at = this.here;
    const name = this._consume(symbols.ident, `Expected ${what}`).lexeme;
    const template = this._match(TEMPLATE_START) ? this.#listUntil(TEMPLATE_END) : [];
    return { kind: 'name', at, name, template };
  }

  override _error(token: Reflect.Token, message: string | null): Error {
    const problem = message!.replace(/^Exp?ected/, 'expected').replace(/\.$/, '');
    const found = token.lexeme ? `'${token.lexeme}'` : 'the end of the shader';
    const text = problem.startsWith('expected') ? `${problem}, but found ${found}` : problem;
    return new WgslError(this.#locate(token.start), text);
  }

  override _setTypeAttributes(): void {}

  override _type_decl(): Reflect.Type {
    return asTheirs(this.#name('a type'));
  }

  override _attribute(): Reflect.Attribute[] {
    const attributes: Attribute[] = [];
    for (let at = this.here; this._match(symbols.attr); at = this.here) {
      const name = this._consume(symbols.name, 'Expected an attribute').lexeme;
      const args = this._match(symbols.paren_left) ? this.#listUntil(symbols.paren_right) : [];
      attributes.push({ at, name, args });
    }
    return asTheirs(attributes);
  }

  /** Unaided, it ends the shader at the first thing that it does not know. */
  override _global_decl_or_directive(): Reflect.Statement | null {
    return this.#placed(() => {
      if (this._isAtEnd()) return null;
      const declaration = this._global_decl_or_directiveImpl();
      if (declaration) return declaration;
      throw this._error(this._peek(), 'Expected a declaration');
    });
  }

  override _global_const_decl(): Reflect.Const {
    return this._variable_statement() as Reflect.Const;
  }

  override _enable_directive(): Reflect.Enable {
    return new Reflect.Enable(this._requires_directive().extensions.join());
  }

  override _variable_decl(): Reflect.Var {
    this._advance();
    const modes = this._match(TEMPLATE_START) ? this.#listUntil(TEMPLATE_END) : [];
    const [space, access] = modes.map((mode, position) => {
      if (mode.kind === 'name' && position < 2) return mode.name;
      throw new WgslError(mode.at, 'expected an address space and an access mode');
    });
    const name = this._consume(symbols.ident, 'Expected a name').lexeme;
    const type = this._match(symbols.colon) ? this._type_decl() : null;
    return new Reflect.Var(name, type, space, access, null);
  }

  override _statement(): Reflect.Statement | Reflect.Statement[] | null {
    return this.#placed(() => {
      if (!this._match(keywords.const_assert)) return this._statementImpl();
      const assertion = this._global_assert();
      this._consume(symbols.semicolon, "Expected ';'");
      return assertion;
    });
  }

  /** Unaided, it keeps only the first two statements. */
  override _case_body(): Reflect.Statement[] {
    const statements: Reflect.Statement[] = [];
    for (;;) {
      while (this._match(symbols.semicolon));
      if (this._check(symbols.brace_right) || this._isAtEnd()) return statements;
      statements.push(this._statement() as Reflect.Statement);
    }
  }

  override _compound_statement(): Reflect.Statement[] {
    this._attribute();
    this._consume(symbols.brace_left, "Expected '{'");
    const statements = this._case_body();
    this._consume(symbols.brace_right, "Expected '}'");
    return statements;
  }

  /** Unaided, it merges nested blocks into the body, and their names with them. */
  override _loop_statement(): Reflect.Loop {
    const loop = new Reflect.Loop([], null);
    this._advance();
    this._currentLoop.push(loop);
    loop.body = this._compound_statement();
    this._currentLoop.pop();
    return loop;
  }

  override _elseif_statement(earlier?: Reflect.ElseIf[]): Reflect.ElseIf[] {
    return this.#nested(() => super._elseif_statement(earlier));
  }

  override _for_init(): Reflect.Statement | null {
    return this.#placed(() => this._variable_statement() ?? super._for_increment());
  }

  override _for_increment(): Reflect.Statement | null {
    return this.#placed(() => super._for_increment());
  }

  override _case_selectors(): Reflect.Expression[] {
    const selectors: Reflect.Expression[] = [];
    do {
      const isDefault = this._match(keywords.default);
      selectors.push(
        isDefault ? new Reflect.DefaultSelector() : this._short_circuit_or_expression(),
      );
    } while (this._match(symbols.comma) && !this._check([symbols.colon, symbols.brace_left]));
    return selectors;
  }

  override _return_statement(): Reflect.Return {
    this._advance();
    const isBare = this._check(symbols.semicolon);
    return new Reflect.Return(isBare ? (undefined as never) : this._short_circuit_or_expression());
  }

  /** Unaided, it stops at the first `)` of `if (a) && (b)`. */
  override _optional_paren_expression(): Reflect.Expression {
    return this._short_circuit_or_expression();
  }

  override _short_circuit_or_expression(): Reflect.Expression {
    const startOf = (node: Reflect.Expression): number =>
      this.#starts.get(node) ?? startOf((node as Reflect.BinaryOperator).left);
    const convert = (node: Reflect.Expression, depth: number): Expression => {
      if (!(node instanceof Reflect.BinaryOperator)) return asOurs(node);
      if (depth > MOST_NESTING) {
        throw new WgslError(this.here, `an expression can chain ${MOST_NESTING} operators at most`);
      }
      const [left, right] = [convert(node.left, depth + 1), convert(node.right, depth + 1)];
      const at = this.#locate(this._tokens[startOf(node.right) - 1].start);
      return { kind: 'binary', at, operator: node.operator, left, right };
    };
    return asTheirs(convert(super._short_circuit_or_expression(), 0));
  }

  override _unary_expression(): Reflect.Expression {
    const [at, start] = [this.here, this._current];
    const node = this.#nested((): Expression => {
      const prefixes = [symbols.minus, symbols.bang, symbols.tilde, symbols.star, symbols.and];
      if (!this._match(prefixes)) return this.#withAccesses(this.#primary());
      const operator = this._previous().lexeme;
      return { kind: 'unary', at, operator, operand: asOurs(this._unary_expression()) };
    });
    this.#starts.set(node, start);
    return asTheirs(node);
  }

  /** Literals stay as text, since it rounds or truncates many. */
  #primary(): Expression {
    const at = this.here;
    if (this._match(LITERAL)) return { kind: 'literal', at, text: this._previous().lexeme };
    if (this._check(symbols.paren_left)) return asOurs(this._paren_expression());
    const callee = this.#name('an expression');
    const args = this._argument_expression_list();
    return args ? { kind: 'call', at, callee, args: asOurs(args) } : callee;
  }

  /** Unaided, it reads `(a.b).c` as `a.c`. */
  #withAccesses(base: Expression): Expression {
    const { at } = base;
    if (this._match(symbols.period)) {
      const where = this.here;
      const member = this._consume(symbols.ident, 'Expected a member').lexeme;
      return this.#nested(() => this.#withAccesses({ kind: 'member', at: where, base, member }));
    }
    if (!this._match(symbols.bracket_left)) return base;
    const index = asOurs(this._short_circuit_or_expression());
    this._consume(symbols.bracket_right, "Expected ']'");
    return this.#nested(() => this.#withAccesses({ kind: 'index', at, base, index }));
  }
}
