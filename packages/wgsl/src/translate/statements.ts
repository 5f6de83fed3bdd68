/**
 * Statements and function calls. The IR has no `switch` and its functions cannot touch memory, so
 * a `switch` becomes branches and each call is expanded where it stands. A `break` from the one or
 * a `return` from the other sets a flag, and what would have been skipped runs under that flag.
 */
import { bool, type Value, when, type Reference, type Trace } from '@isobit/ir';
import type { Word } from '../builtins/table.ts';
import { blaming, complain } from '../errors.ts';
import { swizzleOf } from '../language/construct.ts';
import {
  atRunTime,
  commonElement,
  concreteElement,
  datumOf,
  expect,
  integerIn,
  isInteger,
  withScalarType,
  zeroOf,
  type Datum,
} from '../language/datum.ts';
import { binary } from '../language/operators.ts';
import { elementOf, nameOf, type WgslType } from '../language/types.ts';
import type {
  Assignment,
  Block,
  Declaration,
  Definition,
  FunctionDeclaration,
  If,
  Loop,
  Statement,
  Switch,
} from '../syntax/tree.ts';
import { countedForm } from './counted-loops.ts';
import { Expressions } from './expressions.ts';
import type { Facts } from './facts.ts';
import { countedLoop } from './memory.ts';
import {
  declareVariable,
  fixedPlace,
  heldPlace,
  read,
  spaceOf,
  write,
  type Place,
} from './places.ts';
import { isPlace, Scope } from './scope.ts';
import type { Variables } from './variables.ts';

/** How a statement can end. */
interface Outcome {
  /** Whether it can reach the next statement. */
  readonly continues: boolean;
  /** The flags that it may set, any of which means that the next statement is to be skipped. */
  readonly flags: readonly Reference[];
}

/** Where in a function a statement stands. */
interface Setting {
  readonly scope: Scope;
  readonly result: WgslType | undefined;
  /** Absent in the entry point, which really returns. */
  readonly call?: { readonly returned: Reference; readonly holder?: Place };
  /** What `continue` must run first. Absent outside a loop, and in a continuing block. */
  readonly beforeNextRound?: () => void;
  readonly isInLoop: boolean;
  /** The flag that `break` sets, if a `switch` is nearer than any loop. */
  readonly leftSwitch?: Reference;
  /** Whether a loop of this function holds a `return`. */
  readonly loopReturns?: { any: boolean };
}

const ONWARD: Outcome = { continues: true, flags: [] };
const JUMPED: Outcome = { continues: false, flags: [] };
const MOST_NESTING = 400;

const either = (...outcomes: Outcome[]): Outcome => ({
  continues: outcomes.some(({ continues }) => continues),
  flags: [...new Set(outcomes.flatMap(({ flags }) => flags))],
});

export class Statements {
  readonly expressions: Expressions;
  readonly #trace: Trace;
  readonly #facts: Facts;
  readonly #variables: Variables;
  readonly #calling = new Set<Declaration>();
  #loops = 0;
  #depth = 0;

  constructor(
    declarations: ReadonlyMap<string, Declaration>,
    context: { trace: Trace; facts: Facts; variables: Variables },
  ) {
    this.expressions = new Expressions(declarations, context, (callee, args) =>
      this.#inline(callee as FunctionDeclaration, args),
    );
    this.#trace = context.trace;
    this.#facts = context.facts;
    this.#variables = context.variables;
  }

  entry(entry: FunctionDeclaration, scope: Scope): void {
    this.#calling.add(entry);
    this.#sequence(entry.body, { scope, result: undefined, isInLoop: false });
  }

  #inline(callee: FunctionDeclaration, args: readonly Datum[]): Datum | undefined {
    const { name, parameters, body, at } = callee;
    if (this.#calling.has(callee)) complain(`'${name}' calls itself, which WGSL does not allow`);
    if (args.length !== parameters.length) {
      complain(`${name} takes ${parameters.length} arguments, not ${args.length}`);
    }
    const { module } = this.expressions;
    const scope = new Scope();
    parameters.forEach((parameter, k) => {
      const value = atRunTime(expect(args[k], module.type(parameter.type, new Scope())));
      blaming(parameter.at, () => scope.declare(parameter.name, value));
    });
    const result = callee.result && module.type(callee.result, new Scope());
    this.#calling.add(callee);

    // With one `return`, at the end, the result needs no variable.
    const last = body.at(-1);
    const isStraight = last?.kind === 'return' && !body.slice(0, -1).some(holdsReturn);
    const root: Definition = { kind: 'var', name: `${name}_result`, at, attributes: [] };
    const holder =
      result && !isStraight ? heldPlace(root, zeroOf(result), this.#variables.pick) : undefined;
    const call = { returned: declareVariable(bool(false), `${name}_returned`), holder };
    const setting = { scope, result, call, isInLoop: false };
    const { continues } = this.#sequence(isStraight ? body.slice(0, -1) : body, setting);
    if (holder && continues) blaming(at, () => complain(`'${name}' can end with no return`));
    const value = isStraight
      ? blaming(last.at, () => this.#returned(last, setting))
      : holder?.load();
    this.#calling.delete(callee);
    return value && atRunTime(value);
  }

  #returned(
    { value }: Statement & { kind: 'return' },
    { scope, result }: Setting,
  ): Datum | undefined {
    if (!value !== !result) complain(result ? `expected a ${nameOf(result)}` : 'expected no value');
    return value && this.expressions.typed(value, scope, result!);
  }

  #block(block: Block, setting: Setting): Outcome {
    return this.#sequence(block, { ...setting, scope: new Scope(setting.scope) });
  }

  #sequence(block: Block, setting: Setting): Outcome {
    if (++this.#depth > MOST_NESTING) complain(`blocks and calls nest over ${MOST_NESTING} deep`);
    let outcome = ONWARD;
    for (let k = 0; k < block.length && outcome.continues; k++) {
      outcome = this.expressions.located(block[k].at, () => this.#statement(block[k], setting));
      if (outcome.flags.length === 0 || !outcome.continues || k === block.length - 1) continue;
      const { flags } = outcome;
      when(anyOf(flags).not(), () => (outcome = this.#sequence(block.slice(k + 1), setting)));
      outcome = either(outcome, { continues: false, flags });
      break;
    }
    this.#depth--;
    return outcome;
  }

  #statement(node: Statement, setting: Setting): Outcome {
    switch (node.kind) {
      case 'block':
        return this.#block(node.body, setting);
      case 'if':
        return this.#if(node, setting);
      case 'switch':
        return this.#switch(node, setting);
      case 'loop':
        return this.#loop(node, { ...setting, scope: new Scope(setting.scope) });
      case 'return':
        return this.#return(this.#returned(node, setting), setting);
      case 'break':
        if (setting.leftSwitch) return raise(setting.leftSwitch);
        if (!setting.isInLoop) complain('break is outside any loop or switch');
        this.#trace.add({ kind: 'break' });
        return JUMPED;
      case 'continue':
        (setting.beforeNextRound ?? complain('continue is outside the body of any loop'))();
        this.#trace.add({ kind: 'continue' });
        return JUMPED;
      case 'discard':
        return complain('discard is for fragment shaders');
      case 'assign':
        this.#assign(node, setting.scope);
        return ONWARD;
      case 'call':
        this.expressions.call(node, setting.scope);
        return ONWARD;
      case 'assert':
        this.expressions.module.assert(node, setting.scope);
        return ONWARD;
      default:
        this.#define(node, setting.scope);
        return ONWARD;
    }
  }

  #return(value: Datum | undefined, { call, loopReturns }: Setting): Outcome {
    if (!call) {
      this.#trace.add({ kind: 'return' });
      return JUMPED;
    }
    if (value) call.holder!.store(value);
    const outcome = raise(call.returned);
    if (!loopReturns) return outcome;
    loopReturns.any = true;
    this.#trace.add({ kind: 'break' });
    return JUMPED;
  }

  #define(node: Definition, scope: Scope): void {
    const { kind, name, space, access } = node;
    const [type, first] = this.expressions.initial(node, scope);
    if (kind === 'var') {
      if ((space ?? 'function') !== 'function' || access) {
        complain(`a ${space} variable must be declared outside any function`);
      }
      this.#name(first, name);
      return scope.declare(name, this.#variables.inFunction(node, type, first, this.#loops > 0));
    }
    if (kind === 'const' && !first!.constant) complain(`the value of '${name}' must be a constant`);
    this.#name(first, name);
    scope.declare(name, kind === 'const' ? first! : atRunTime(first!));
  }

  /** Carries a name into the generated shaders. */
  #name(datum: Datum | undefined, name: string): void {
    const { statements } = this.#trace.scope;
    const last = statements.at(-1);
    if (last?.kind !== 'let' || last.name || last.result !== datum?.value?.operand()) return;
    statements[statements.length - 1] = { ...last, name };
  }

  #assign(node: Assignment, scope: Scope): void {
    const { target, operator } = node;
    if (target.kind === 'name' && target.name === '_' && !operator) {
      // `_ = texture;` only keeps a binding in a pipeline's layout.
      const inner = node.value.kind === 'unary' ? node.value.operand : node.value;
      const isBinding =
        inner.kind === 'name' && this.expressions.module.declarations.has(inner.name);
      if (!isBinding) this.expressions.term(node.value, scope);
      return;
    }
    const isSwizzle = target.kind === 'member' && /^([xyzw]{2,4}|[rgba]{2,4})$/.test(target.member);
    const place = isSwizzle ? this.#swizzled(target, scope) : this.expressions.term(target, scope);
    if (!isPlace(place)) complain('only a var, or a part of one, can be assigned to');
    const { root, type } = place;
    if (
      spaceOf(place) === 'uniform' ||
      (root.space === 'storage' && root.access !== 'read_write')
    ) {
      complain(`'${root.name}' is read-only`);
    }
    this.#facts.noteAssignment(root, node);
    const old = operator && place.load();
    const given = this.expressions.value(node.value, scope);
    place.store(expect(old ? binary(operator, old, given) : given, type));
  }

  /** The target `v.xy`, unless `xy` turns out to be a member of a struct. */
  #swizzled(target: Assignment['target'] & { kind: 'member' }, scope: Scope): Place | Datum {
    const inner = new Scope();
    inner.declare('', this.expressions.term(target.base, scope));
    const whole = inner.find('')!;
    const base = { kind: 'name', at: target.at, name: '', template: [] } as const;
    const term = this.expressions.term({ ...target, base }, inner);
    if (isPlace(term) || !isPlace(whole)) return term;
    const lanes = swizzleOf(whole.type, target.member);
    if (new Set(lanes).size < lanes.length) complain('a lane is assigned to twice');
    return {
      ...fixedPlace(whole.root, term, this.#variables.pick),
      store: ({ value }) =>
        lanes.forEach((lane, k) => whole.part(lane).store(datumOf(value!.lane(k)))),
    };
  }

  #if({ condition, accept, reject }: If, setting: Setting): Outcome {
    const outcomes: Outcome[] = [];
    when(
      this.expressions.condition(condition, setting.scope),
      () => outcomes.push(this.#block(accept, setting)),
      () => outcomes.push(this.#block(reject, setting)),
    );
    return either(...outcomes);
  }

  #switch({ selector, cases }: Switch, setting: Setting): Outcome {
    const { scope } = setting;
    const chosen = this.expressions.value(selector, scope);
    const labels = cases.map(({ values }) =>
      values.map((node) => this.expressions.value(node, scope)),
    );
    const all = [chosen, ...labels.flat()];
    const common = commonElement(all.map(({ type }) => elementOf(type)));
    if (!common || !all.every(({ type }) => isInteger(type))) {
      complain('a switch and its cases take integers of one type');
    }
    const numbers = labels.flat().map((label) => integerIn(label, 'a case'));
    if (new Set(numbers).size < numbers.length) complain('two cases have the same value');
    const fallback =
      cases.find(({ isDefault }) => isDefault) ?? complain('a switch needs a default');

    const wordOf = (datum: Datum): Word =>
      withScalarType(datum, concreteElement(common)).value as Word;
    const leftSwitch = declareVariable(bool(false), 'left_switch');
    const outcomes: Outcome[] = [];
    const run = (body: Block) => (): void =>
      void outcomes.push(this.#block(body, { ...setting, leftSwitch }));
    const tests = cases.flatMap(({ isDefault, body }, k) => {
      if (isDefault) return [];
      const matches = labels[k].map((label) => wordOf(chosen).eq(wordOf(label)));
      return { isTaken: matches.reduce((a, b) => a.or(b)), body };
    });
    // Halving the cases keeps the nesting shallow, however many there are.
    const branch = (some: typeof tests): void => {
      if (some.length === 1) return run(some[0].body)();
      const [low, high] = [some.slice(0, some.length >> 1), some.slice(some.length >> 1)];
      when(
        anyTaken(low),
        () => branch(low),
        () => branch(high),
      );
    };
    const anyTaken = (some: typeof tests): Value<'bool'> =>
      some.map(({ isTaken }) => isTaken).reduce((a, b) => a.or(b));
    if (tests.length === 0) run(fallback.body)();
    else when(anyTaken(tests), () => branch(tests), run(fallback.body));

    const { continues, flags } = either(...outcomes);
    return {
      continues: continues || flags.includes(leftSwitch),
      flags: flags.filter((flag) => flag !== leftSwitch),
    };
  }

  #loop(node: Loop, outer: Setting): Outcome {
    const { start, condition, update, body, continuing } = node;
    const { scope, call } = outer;
    const loopReturns = { any: false };
    const setting: Setting = { ...outer, isInLoop: true, leftSwitch: undefined, loopReturns };
    if (start) this.expressions.located(start.at, () => this.#statement(start, outer));

    this.#loops++;
    const counted = countedForm(node, scope, this.expressions, this.#facts);
    let ends = condition !== undefined;
    if (counted) {
      const { from, to, step, valueAt, variable } = counted;
      const round = (counter: Word): void => {
        const inner = new Scope(scope);
        const value = datumOf(valueAt(counter));
        inner.declare(variable.name, fixedPlace(variable, value, this.#variables.pick));
        this.#block(body, { ...setting, scope: inner, beforeNextRound() {} });
      };
      countedLoop(from, to, round, { step, name: variable.name });
    } else {
      const inner = new Scope(scope);
      const beforeNextRound = (): void => {
        const closing = { ...setting, scope: update ? scope : inner, beforeNextRound: undefined };
        this.#block(update ? [update] : (continuing ?? []), closing);
      };
      const rounds = this.#trace.block(() => {
        if (condition) {
          const isOver = this.expressions.condition(condition, scope).not();
          when(isOver, () => this.#trace.add({ kind: 'break' }));
        }
        const { continues } = this.#sequence(body, { ...setting, scope: inner, beforeNextRound });
        if (continues) beforeNextRound();
      });
      this.#trace.add({ kind: 'loop', body: rounds });
      ends ||= [...body, ...(continuing ?? [])].some(holdsBreak);
    }
    this.#loops--;

    if (!loopReturns.any) return ends ? ONWARD : JUMPED;
    if (!outer.loopReturns) return { continues: ends, flags: [call!.returned] };
    outer.loopReturns.any = true;
    when(anyOf([call!.returned]), () => this.#trace.add({ kind: 'break' }));
    return ends ? ONWARD : JUMPED;
  }
}

function raise(flag: Reference): Outcome {
  write(flag, bool(true));
  return { continues: false, flags: [flag] };
}

function anyOf(flags: readonly Reference[]): Value<'bool'> {
  return flags.map((flag) => read(flag) as Value<'bool'>).reduce((a, b) => a.or(b));
}

function innerStatements(node: Statement): Block {
  if (node.kind === 'if') return [...node.accept, ...node.reject];
  if (node.kind === 'switch') return node.cases.flatMap(({ body }) => body);
  if (node.kind === 'loop') return [...node.body, ...(node.continuing ?? [])];
  return node.kind === 'block' ? node.body : [];
}

function holdsReturn(node: Statement): boolean {
  return node.kind === 'return' || innerStatements(node).some(holdsReturn);
}

/** Whether it holds a `break` from the loop that it stands in. */
function holdsBreak(node: Statement): boolean {
  if (node.kind === 'loop' || node.kind === 'switch') return false;
  return node.kind === 'break' || innerStatements(node).some(holdsBreak);
}
