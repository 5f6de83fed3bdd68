import { complain } from '../errors.ts';
import { atRunTime, expect, type Datum } from '../language/datum.ts';
import { binary } from '../language/operators.ts';
import type { Assignment, Definition, Expression } from '../syntax/tree.ts';
import type { Context, Expressions } from './expressions.ts';
import { spaceOf } from './places.ts';
import { isPlace, type Scope } from './scope.ts';

/** The statements that give a name or a variable its value. */
export class Assignments {
  readonly #expressions: Expressions;
  readonly #context: Context;

  constructor(expressions: Expressions, context: Context) {
    this.#expressions = expressions;
    this.#context = context;
  }

  /** `repeats` says that it may be reached more than once. */
  define(node: Definition, scope: Scope, repeats: boolean): void {
    const { kind, name, space, access } = node;
    const [type, first] = this.#expressions.initial(node, scope);
    if (kind === 'var') {
      if ((space ?? 'function') !== 'function' || access) {
        complain(`a ${space} variable must be declared outside any function`);
      }
      this.#name(first, name);
      return scope.declare(name, this.#context.variables.inFunction(node, type, first, repeats));
    }
    if (kind === 'const' && !first!.constant) complain(`the value of '${name}' must be a constant`);
    this.#name(first, name);
    scope.declare(name, kind === 'const' ? first! : atRunTime(first!));
  }

  /** Carries a name into the generated shaders. */
  #name(datum: Datum | undefined, name: string): void {
    const { statements } = this.#context.trace.scope;
    const last = statements.at(-1);
    if (last?.kind !== 'let' || last.name || last.result !== datum?.value?.operand()) return;
    statements[statements.length - 1] = { ...last, name };
  }

  assign(node: Assignment, scope: Scope): void {
    const { target, operator } = node;
    const place = this.#expressions.term(target, scope);
    if (!isPlace(place)) complain('only a var, or a part of one, can be assigned to');
    const { root, type } = place;
    if (
      spaceOf(place) === 'uniform' ||
      (root.space === 'storage' && root.access !== 'read_write')
    ) {
      complain(`'${root.name}' is read-only`);
    }
    this.#context.facts.noteAssignment(root, node);
    const old = operator && place.load();
    const given = this.#expressions.value(node.value, scope);
    place.store(expect(old ? binary(operator, old, given) : given, type));
  }

  /** `_ = value;`. On a binding, even a texture, it only keeps that in a pipeline's layout. */
  discard(value: Expression, scope: Scope): void {
    const inner = value.kind === 'unary' ? value.operand : value;
    const isBinding =
      inner.kind === 'name' && this.#expressions.module.declarations.has(inner.name);
    if (!isBinding) this.#expressions.term(value, scope);
  }
}
