/**
 * Control flow and function calls. The IR has no `switch` and its functions cannot touch memory, so
 * a `switch` becomes branches and each call is expanded where it stands. A `break` from the one or
 * a `return` from the other raises a flag.
 */
import { countedLoop, bool, when, type Reference, type Trace } from '@isobit/ir';
import type { Word } from '../builtins/table.ts';
import { blaming, complain } from '../errors.ts';
import { atRunTime, datumOf, expect, zeroOf, type Datum } from '../language/datum.ts';
import { nameOf, type WgslType } from '../language/types.ts';
import {
  holdsExpression,
  holdsJump,
  type Block,
  type Declaration,
  type Definition,
  type FunctionDeclaration,
  type If,
  type Loop,
  type Statement,
  type Switch,
} from '../syntax/tree.ts';
import { Assignments } from './assignments.ts';
import { countedForm } from './counted-loops.ts';
import { Expressions, type Context } from './expressions.ts';
import type { Facts } from './facts.ts';
import { anyOf, catching, either, JUMPED, ONWARD, raise, type Outcome } from './outcomes.ts';
import { declareVariable, fixedPlace, heldPlace, type Place } from './places.ts';
import { Scope } from './scope.ts';
import { branchOnCases } from './switches.ts';
import type { Variables } from './variables.ts';

/** Where in a function a statement stands. */
interface Setting {
  readonly scope: Scope;
  readonly result: WgslType | undefined;
  /** Absent in the entry point, which really returns. */
  readonly call?: { readonly returned: Reference; readonly holder?: Place };
  /** Translates `continue`. Absent outside a loop, and in a continuing block. */
  readonly nextRound?: () => Outcome;
  readonly isInLoop: boolean;
  /** The flag that `break` sets, if a `switch` is nearer than any loop. */
  readonly leftSwitch?: Reference;
  /** Whether a loop of this function holds a `return`. */
  readonly loopReturns?: { any: boolean };
}

const MOST_NESTING = 400;

export class Statements {
  readonly expressions: Expressions;
  readonly #assignments: Assignments;
  readonly #trace: Trace;
  readonly #facts: Facts;
  readonly #variables: Variables;
  readonly #calling = new Set<Declaration>();
  #loops = 0;
  #depth = 0;

  constructor(declarations: ReadonlyMap<string, Declaration>, context: Context) {
    this.expressions = new Expressions(declarations, context, (callee, args) =>
      this.#inline(callee as FunctionDeclaration, args),
    );
    this.#assignments = new Assignments(this.expressions, context);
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
    const isStraight =
      last?.kind === 'return' && !body.slice(0, -1).some((each) => holdsJump(each, 'return'));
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
        return this.#jump('break');
      case 'continue':
        return (setting.nextRound ?? complain('continue is outside the body of any loop'))();
      case 'discard':
        return complain('discard is for fragment shaders');
      case 'assign':
        this.#assignments.assign(node, setting.scope);
        return ONWARD;
      case 'evaluate':
        this.#assignments.discard(node.value, setting.scope);
        return ONWARD;
      case 'call':
        this.expressions.call(node, setting.scope);
        return ONWARD;
      case 'assert':
        this.expressions.module.assert(node, setting.scope);
        return ONWARD;
      default:
        this.#assignments.define(node, setting.scope, this.#loops > 0);
        return ONWARD;
    }
  }

  #return(value: Datum | undefined, { call, loopReturns }: Setting): Outcome {
    if (!call) return this.#jump('return');
    if (value) call.holder!.store(value);
    const outcome = raise(call.returned);
    if (!loopReturns) return outcome;
    loopReturns.any = true;
    return this.#jump('break');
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

  #switch(node: Switch, setting: Setting): Outcome {
    const leftSwitch = declareVariable(bool(false), 'left_switch');
    const outcomes: Outcome[] = [];
    branchOnCases(node, setting.scope, this.expressions, (body) => {
      outcomes.push(this.#block(body, { ...setting, leftSwitch }));
    });
    return catching(leftSwitch, either(...outcomes));
  }

  #loop(node: Loop, outer: Setting): Outcome {
    const { start, condition, body, continuing } = node;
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
        this.#block(body, { ...setting, scope: inner, nextRound: () => this.#jump('continue') });
      };
      countedLoop(from, to, round, { step, name: variable.name });
    } else {
      this.#trace.add({ kind: 'loop', body: this.#trace.block(() => this.#round(node, setting)) });
      ends ||= [...body, ...(continuing ?? [])].some((each) => holdsJump(each, 'break'));
    }
    this.#loops--;

    if (!loopReturns.any) return ends ? ONWARD : JUMPED;
    if (!outer.loopReturns) return { continues: ends, flags: [call!.returned] };
    outer.loopReturns.any = true;
    when(anyOf([call!.returned]), () => this.#trace.add({ kind: 'break' }));
    return ends ? ONWARD : JUMPED;
  }

  /** One round of a loop that does not simply count. */
  #round({ condition, update, body, continuing }: Loop, setting: Setting): void {
    const { scope } = setting;
    if (condition)
      when(this.expressions.condition(condition, scope).not(), () => void this.#jump('break'));
    const inner = new Scope(scope);
    const closing = update ? [update] : (continuing ?? []);
    const close = (): void =>
      void this.#block(closing, {
        ...setting,
        scope: update ? scope : inner,
        nextRound: undefined,
      });
    // A call may hold a barrier or a subgroup operation, so the invocations must reconverge for it.
    // Otherwise each `continue` gets a copy of the closing statements, which needs no flag.
    const reconverges =
      body.some((each) => holdsJump(each, 'continue')) &&
      holdsExpression(closing, ({ kind }) => kind === 'call');
    const continued = reconverges && declareVariable(bool(false), 'continued');
    const nextRound = (): Outcome =>
      continued ? raise(continued) : (close(), this.#jump('continue'));
    const { continues, flags } = this.#sequence(body, { ...setting, scope: inner, nextRound });
    if (continues || flags.length > 0) close();
  }

  #jump(kind: 'break' | 'continue' | 'return'): Outcome {
    this.#trace.add({ kind });
    return JUMPED;
  }
}
