import { blocksOf, bool, hasEffect, type Statement, type Trace, type Value } from '@isobit/ir';
import { bitBuiltins } from '../builtins/bits.ts';
import { numericBuiltins } from '../builtins/numeric.ts';
import { sharedBuiltins, type SharedBuiltin } from '../builtins/shared.ts';
import { subgroupBuiltins } from '../builtins/subgroups.ts';
import type { Word } from '../builtins/table.ts';
import { textureBuiltins } from '../builtins/textures.ts';
import { blaming, complain, exceed } from '../errors.ts';
import {
  bitcast,
  construct,
  constructInferred,
  pickLanes,
  swizzleOf,
} from '../language/construct.ts';
import { concrete, datumOf, expect, isInteger, lanesIn, type Datum } from '../language/datum.ts';
import { literalOf } from '../language/literals.ts';
import { binary, unary } from '../language/operators.ts';
import { lanesType, nameOf, type WgslType } from '../language/types.ts';
import type { Call, Declaration, Definition, Expression } from '../syntax/tree.ts';
import type { Facts } from './facts.ts';
import { Module, type Evaluator } from './module.ts';
import {
  declareVariable,
  partOfValue,
  placeBehind,
  pointerTo,
  read,
  swizzledPlace,
  write,
  type Picker,
} from './places.ts';
import { isPlace, type Scope, type Term } from './scope.ts';
import type { Variables } from './variables.ts';

type Node<K extends Expression['kind']> = Extract<Expression, { kind: K }>;
export type Inliner = (callee: Declaration, args: readonly Datum[]) => Datum | undefined;

/** What all parts of one translation share. */
export interface Context {
  readonly trace: Trace;
  readonly facts: Facts;
  readonly variables: Variables;
}

const BOOL = /* @__PURE__ */ lanesType('bool');
/** Functions are expanded at each call, so a short shader can ask for any amount of work. */
const MOST_OPERATIONS = 200_000;
/** A right side with no effects and at most this many operations is cheaper than a branch. */
const MOST_SPECULATED = 24;

let builtins: ReadonlyMap<string, SharedBuiltin> | undefined;

export class Expressions implements Evaluator {
  readonly module: Module;
  readonly #trace: Trace;
  readonly #facts: Facts;
  readonly #variables: Variables;
  readonly #inline: Inliner;
  #operations = 0;

  constructor(
    declarations: ReadonlyMap<string, Declaration>,
    { trace, facts, variables }: Context,
    inline: Inliner,
  ) {
    this.module = new Module(declarations, this, variables);
    this.#trace = trace;
    this.#facts = facts;
    this.#variables = variables;
    this.#inline = inline;
  }

  /** Runs `work`, and has its complaints and the statements that it adds point to `at`. */
  located<R>(at: string, work: () => R): R {
    const { statements } = this.#trace.scope;
    const first = statements.length;
    return blaming(at, () => {
      const result = work();
      this.#stamp(statements, first, at);
      if (++this.#operations <= MOST_OPERATIONS) return result;
      return exceed(
        `with its functions expanded, the shader is over ${MOST_OPERATIONS} operations long`,
      );
    });
  }

  #stamp(statements: Statement[], first: number, at: string): void {
    for (let k = first; k < statements.length; k++) {
      const statement = statements[k];
      if (statement.at) continue;
      this.#operations++;
      statements[k] = { ...statement, at };
      for (const inner of blocksOf(statement)) this.#stamp(inner as Statement[], 0, at);
      if (statement.kind === 'barrier') this.#facts.usesWorkgroups = true;
    }
  }

  value(node: Expression, scope: Scope): Datum {
    return this.located(node.at, () => valueOf(this.#term(node, scope)));
  }

  term(node: Expression, scope: Scope): Term {
    return this.located(node.at, () => this.#term(node, scope));
  }

  typed(node: Expression, scope: Scope, type: WgslType): Datum {
    return blaming(node.at, () => expect(this.value(node, scope), type));
  }

  condition(node: Expression, scope: Scope): Value<'bool'> {
    return this.typed(node, scope, BOOL).value as Value<'bool'>;
  }

  initial({ kind, name, type, value }: Definition, scope: Scope): [WgslType, Datum | undefined] {
    if (type) {
      const stated = this.module.type(type, scope);
      return [stated, value && this.typed(value, scope, stated)];
    }
    const given = this.value(value ?? complain(`'${name}' needs a type or a value`), scope);
    const first = kind === 'const' ? given : concrete(given);
    return [first.type, first];
  }

  #term(node: Expression, scope: Scope): Term {
    switch (node.kind) {
      case 'literal':
        return literalOf(node.text);
      case 'name':
        if (node.template.length > 0) complain(`expected '(' after '${node.name}<…>'`);
        return scope.find(node.name) ?? this.module.term(node.name);
      case 'unary':
        return this.#unary(node, scope);
      case 'binary':
        if (node.operator === '&&' || node.operator === '||') return this.#logical(node, scope);
        return binary(node.operator, this.value(node.left, scope), this.value(node.right, scope));
      case 'member':
        return memberOf(this.#container(node.base, scope), node.member, this.#variables.pick);
      case 'index':
        return this.#index(this.#container(node.base, scope), this.value(node.index, scope));
      case 'call':
        return this.call(node, scope) ?? complain(`${node.callee.name} gives no value`);
    }
  }

  #unary({ operator, operand }: Node<'unary'>, scope: Scope): Term {
    if (operator === '&') {
      const term = this.term(operand, scope);
      return isPlace(term) ? pointerTo(term) : complain("'&' takes a variable, or a part of one");
    }
    const value = this.value(operand, scope);
    if (operator !== '*') return unary(operator, value);
    return placeBehind(value) ?? complain(`'*' takes a pointer, not ${nameOf(value.type)}`);
  }

  #logical({ operator, left, right }: Node<'binary'>, scope: Scope): Datum {
    const first = this.typed(left, scope, BOOL);
    const isAnd = operator === '&&';
    if (first.constant && Boolean(lanesIn(first)[0]) !== isAnd) return first;
    const { statements } = this.#trace.scope;
    const start = statements.length;
    const second = this.typed(right, scope, BOOL);
    if (first.constant) return second;
    const added = statements.slice(start);
    if (added.length <= MOST_SPECULATED && added.every(isHarmless)) {
      return binary(operator[0], first, second);
    }
    statements.length = start;
    const result = declareVariable(bool(!isAnd));
    const condition = (isAnd ? first : unary('!', first)).value!.operand();
    const accept = [...added, ...this.#trace.block(() => write(result, second.value!))];
    this.#trace.add({ kind: 'if', condition, accept, reject: [] });
    return datumOf(read(result));
  }

  /** `p.x` and `p[i]` look through a pointer. */
  #container(node: Expression, scope: Scope): Term {
    const term = this.term(node, scope);
    return isPlace(term) ? term : (placeBehind(term) ?? term);
  }

  #index(whole: Term, index: Datum): Term {
    const { type } = whole;
    const length = type.kind === 'lanes' ? type.lanes : 'length' in type ? type.length : 1;
    if (length === 1 && type.kind !== 'array') complain(`${nameOf(type)} cannot be indexed`);
    if (!isInteger(index.type)) complain(`an index must be an integer, not ${nameOf(index.type)}`);
    if (!index.constant) {
      const word = (index.value as Word).to('u32');
      if (isPlace(whole)) return whole.element(word);
      return (
        this.#variables.tableInBuffer(whole)?.element(word) ?? this.#variables.pick(whole, word)
      );
    }
    const position = Number(lanesIn(index)[0]);
    if (position < 0 || position >= (length || 0x100000000)) {
      complain(`the index ${position} is outside ${nameOf(type)}`);
    }
    return partOf(whole, position);
  }

  call({ callee, args: nodes }: Call, scope: Scope): Datum | undefined {
    const { name, template } = callee;
    if (scope.find(name)) complain(`'${name}' is a value here, and cannot be called`);
    const declaration = this.module.declarations.get(name);
    const args = nodes.map((node) => this.value(node, scope));
    if (declaration?.kind === 'function') return this.#inline(declaration, args);
    if (!declaration && template.length === 0) {
      builtins ??= new Map(
        Object.entries({
          ...numericBuiltins(),
          ...bitBuiltins(),
          ...sharedBuiltins(),
          ...subgroupBuiltins(),
          ...textureBuiltins(),
        }),
      );
      if (builtins.has(name)) {
        if (/^(subgroup|quad)/.test(name)) this.#facts.usesWorkgroups = true;
        return builtins.get(name)!(name, args);
      }
      const inferred = constructInferred(name, args);
      if (inferred) return inferred;
    }
    if (!declaration && name === 'bitcast' && template.length === 1) {
      return bitcast(this.module.type(template[0], scope), args);
    }
    const type = this.module.findType(callee, scope);
    return type ? construct(type, args) : complain(`'${name}' is not a function that isobit has`);
  }
}

export const valueOf = (term: Term): Datum => (isPlace(term) ? term.load() : term);

const isHarmless = (statement: Statement): boolean =>
  statement.kind === 'let' && !hasEffect(statement.expression);

function partOf(whole: Term, position: number): Term {
  return isPlace(whole) ? whole.part(position) : partOfValue(whole, position);
}

function memberOf(whole: Term, name: string, pick: Picker): Term {
  const { type } = whole;
  if (type.kind === 'struct') {
    const position = type.members.findIndex((member) => member.name === name);
    return position < 0
      ? complain(`${type.name} has no member '${name}'`)
      : partOf(whole, position);
  }
  const lanes = swizzleOf(type, name);
  if (lanes.length === 1) return partOf(whole, lanes[0]);
  return isPlace(whole) ? swizzledPlace(whole, lanes, pick) : pickLanes([whole], lanes);
}
