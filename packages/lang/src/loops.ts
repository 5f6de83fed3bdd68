/**
 * A loop runs as JavaScript, and so unrolls, until a kernel value decides whether it goes on or it
 * has made the kernel long. It is then rolled: built again as a loop of the IR. If its body turns out
 * to need JavaScript's own counter, it is unrolled after all.
 */
import { breakLoop, fail, hasEffect, statementsIn, Value, type Block } from '@isobit/ir';
import { branch } from './branches.ts';
import {
  factsOf,
  formOf,
  isIntegerForm,
  isValue,
  isVector,
  isWeak,
  withFacts,
  withMoreFacts,
  type Num,
} from './facts.ts';
import { not } from './flags.ts';
import { extreme, inForm, isUnsigned, wordOf } from './integers.ts';
import { jump, nested, within } from './jumps.ts';
import { cell } from './locals.ts';
import { preferInteger, truthOf } from './numbers.ts';
import { arithmetic, binary } from './operators.ts';
import type { LoopPlan, Site } from './plans.ts';
import { restart, RESTART, type Session, type Target } from './session.ts';
import type { Place } from './slot.ts';

/** A loop is rolled when it passes one of these. Only rounds that add statements count. */
const MOST_ROUNDS = 32;
const MOST_TABLE_ROUNDS = 128;
const MOST_NESTED_ROUNDS = 256;
const MOST_STATEMENTS = 8000;
/** Each unrolled round has local arrays of its own, and an invocation has 2,048 words for all. */
const MOST_LOCAL_WORDS = 256;
/** The same limits for a loop that could not be rolled. */
const MOST_UNDECIDED_ROUNDS = 256;
const MOST_FORCED_STATEMENTS = 200_000;

export interface Loop {
  /** The variables of its head, of which each round has its own. */
  readonly cells?: readonly Place[];
  readonly test?: (...cells: Place[]) => unknown;
  readonly testsLast?: boolean;
  readonly update?: (...cells: Place[]) => unknown;
  readonly body: (...cells: Place[]) => boolean | undefined;
}

export interface CountedLoop extends Pick<Loop, 'body'> {
  readonly cells: readonly [Place];
  readonly comparison: '<' | '<=' | '>' | '>=';
  readonly bound: () => unknown;
  readonly direction: '+' | '-';
  readonly step: () => unknown;
}

/** One visit to a loop. */
class Running {
  readonly #session: Session;
  readonly #labels: readonly string[];
  readonly #exit: Target;
  readonly #place: string;
  readonly #site: Site;
  readonly #planOf: () => LoopPlan;

  constructor(session: Session, exit: Target) {
    const visit = session.visit('loop');
    this.#session = session;
    this.#labels = exit.labels;
    this.#exit = exit;
    this.#place = session.place;
    this.#site = visit.site;
    this.#planOf = () => visit.plan<LoopPlan>(() => ({ carried: new Set() }));
  }

  run(loop: Loop, counted?: CountedLoop): boolean {
    const [session, site] = [this.#session, this.#site];
    try {
      if (site.mode !== 'rolled') return this.#unrolled(loop);
      for (const carried of this.#planOf().carried) carried.prepare();
      if (!counted || this.#planOf().isUncounted || !this.#counted(counted)) this.#rolled(loop);
      return false;
    } catch (error) {
      if (error === RESTART || session.isStale) throw error;
      if (site.mode === 'unrolled') session.failedLoops.push(site);
      if (site.mode !== 'rolled') throw error;
      // The loops within may only have failed for want of this one's counter.
      for (const inner of session.failedLoops) inner.mode = undefined;
      site.failure = error;
      return this.#rebuild('unrolled');
    }
  }

  #rebuild(mode: Site['mode']): never {
    this.#site.mode = mode;
    this.#session.generation++;
    return restart(this.#session);
  }

  #round(body: () => boolean | undefined, isNative = false): boolean {
    return within(this.#session, { kind: 'continue', labels: this.#labels, isNative }, body);
  }

  #unrolled({ cells: first = [], test, testsLast, update, body }: Loop): boolean {
    const [session, site, { trace }] = [this.#session, this.#site, this.#session];
    const [start, { resizes, tableReads, rounds: earlier }] = [trace?.size ?? 0, session];
    const localWords = localWordsOf(session);
    let [cells, size, rounds, undecided] = [first, start, 0, 0];
    for (let isFirst = true; ; isFirst = false) {
      session.place = this.#place;
      cells = cells.map(({ value }) => cell(session, value));
      if (!isFirst) update?.(...cells);
      const goesOn = !test || (isFirst && testsLast) || truthOf(test(...cells));
      if (goesOn === false) return false;
      const added = size - start;
      // Unrolled, a table's items are constants, and an array can grow.
      const most = session.tableReads > tableReads ? MOST_TABLE_ROUNDS : MOST_ROUNDS;
      const isLarge = added > MOST_STATEMENTS || session.rounds - earlier > MOST_NESTED_ROUNDS;
      const isBulky = localWordsOf(session) - localWords > MOST_LOCAL_WORDS;
      const isLong = rounds >= most || (rounds > 1 && isLarge) || isBulky;
      const mustUnroll =
        rounds > 1 && session.resizes - resizes >= rounds && added < MOST_FORCED_STATEMENTS;
      if (!site.mode && (goesOn !== true || (isLong && !mustUnroll))) this.#rebuild('rolled');
      const isEndless = (goesOn !== true || !test) && ++undecided > MOST_UNDECIDED_ROUNDS;
      if (site.mode && (isEndless || added > MOST_FORCED_STATEMENTS)) throw site.failure;
      if (goesOn !== true) branch(session, not(goesOn), () => jump(session, this.#exit));
      if (this.#round(() => body(...cells))) return true;
      if (!trace || trace.size === size) continue;
      [size, rounds] = [trace.size, rounds + 1];
      session.rounds++;
    }
  }

  /** Builds a loop's body, lets `add` put it in a statement, and passes on the jumps that left it. */
  #enclose(write: () => void, add: (body: Block) => void): void {
    const session = this.#session;
    const loop = { plan: this.#planOf(), exit: this.#exit, leaving: new Set<Target>() };
    const { statements } = nested(session, write, loop).region.scope;
    session.place = this.#place;
    add(statements);
    for (const target of loop.leaving)
      branch(session, target.flag!.get(), () => jump(session, target));
  }

  #rolled({ cells = [], test, testsLast, update, body }: Loop): void {
    const session = this.#session;
    const leaves = (): boolean =>
      !!test && branch(session, not(truthOf(test(...cells))), () => (breakLoop(), true));
    const write = (): void => {
      if (!testsLast && leaves()) return;
      if (this.#round(() => body(...cells), !update && !testsLast)) return;
      update?.(...cells);
      if (testsLast) leaves();
    };
    this.#enclose(write, (rounds) => {
      if (!statementsIn(rounds).some(({ kind }) => kind === 'break' || kind === 'return'))
        fail('this loop has no break or return, so it never ends');
      session.trace!.addLocated({ kind: 'loop', body: rounds });
    });
  }

  /** Builds the IR's counted loop, which back ends know more about, if this is one. */
  #counted({ cells, comparison, bound, direction, step: stepOf, body }: CountedLoop): boolean {
    const [session, trace] = [this.#session, this.#session.trace!];
    const { statements } = trace.scope;
    const before = statements.length;
    const [given, step] = [[cells[0].value, bound()], stepOf()];
    const head = statements.slice(before);
    const isRising = comparison[0] === '<';
    const size = typeof step === 'number' ? step * (isRising === (direction === '+') ? 1 : -1) : 0;
    const isCount = (each: unknown): each is Num =>
      (typeof each === 'number' || (isValue(each) && !isVector(each))) &&
      (isIntegerForm(formOf(each)) || !!factsOf(each).origins);
    if (!given.every(isCount) || size <= 0 || formOf(size) !== 'small') {
      this.#planOf().isUncounted = true;
      // Reading the bound has had its effects, and the loop's own test would have them again.
      return head.every(isPure) ? false : restart(session);
    }

    const [first, limit] = given.map(preferInteger);
    const plus = (a: Num, b: Num, sign = '+'): Num => arithmetic(sign, a, b) as Num;
    const end = comparison.length > 1 ? plus(limit, 1, isRising ? '+' : '-') : limit;
    const isDirect = isRising && isUnsigned(first);
    const span = isDirect ? end : isRising ? plus(end, first, '-') : plus(first, end, '-');
    const to =
      typeof span === 'number'
        ? Math.max(span, 0)
        : isUnsigned(span)
          ? span
          : extreme('max', span, 0);
    const reference = trace.reference('u32');
    const write = (): void => {
      const count = withFacts(new Value(reference), {
        form: formOf(to) === 'small' ? 'small' : 'u32',
      });
      let counter = isDirect ? count : (plus(first, count, isRising ? '+' : '-') as Value);
      const [low, high] = isRising ? [first, limit] : [limit, first];
      // It lies between its bounds, whatever the arithmetic that made it could have given.
      const isSmall = formOf(high) === 'small' || formOf(high) === 'i32';
      if (isUnsigned(low)) counter = inForm(isSmall ? 'small' : 'u32', counter);
      else if (isSmall && formOf(low) === 'i32') counter = inForm('i32', counter);
      const below = isDirect && typeof to === 'number' ? to : undefined;
      const value = withMoreFacts(counter, {
        isWeak: isWeak(first),
        from: isDirect && typeof first === 'number' ? first : undefined,
        below,
        recipe: undefined,
      });
      this.#round(() => body({ value }), true);
    };
    const [from, until] = [isDirect ? first : 0, to].map((each) => wordOf(each).operand());
    this.#enclose(write, (rounds) => {
      if (!isInvariant(head, rounds, session)) session.isStale = this.#planOf().isUncounted = true;
      trace.addLocated({
        kind: 'for',
        counter: reference,
        from,
        to: until,
        step: size,
        body: rounds,
      });
    });
    return true;
  }
}

const localWordsOf = ({ trace }: Session): number =>
  trace?.memories.reduce(
    (sum, each) => sum + (each.space === 'local' ? each.length * each.stride : 0),
    0,
  ) ?? 0;

const isPure = (statement: Block[number]): boolean =>
  statement.kind === 'let' && !hasEffect(statement.expression);

/** Whether `head` would give the same after any round. */
function isInvariant(head: Block, rounds: Block, { trace }: Session): boolean {
  const inner = statementsIn(rounds);
  return head.every((statement) => {
    if (statement.kind !== 'let' || !isPure(statement)) return false;
    const { expression } = statement;
    if (expression.kind === 'get')
      return !inner.some(
        (each) => each.kind === 'set' && each.variable.id === expression.variable.id,
      );
    if (expression.kind !== 'load') return expression.kind !== 'atomic';
    const memory = trace!.memories.find(({ name }) => name === expression.memory)!;
    if (memory.space === 'buffer' && memory.access === 'input') return true;
    return !inner.some(
      (each) => each.kind === 'barrier' || (each.kind === 'store' && each.memory === memory.name),
    );
  });
}

export function loop(
  session: Session,
  labels: readonly string[],
  parts: Loop,
  counted?: CountedLoop,
): boolean {
  return within(session, { kind: 'break', labels }, (exit) =>
    new Running(session, exit).run(parts, counted),
  );
}

export function count(session: Session, labels: readonly string[], parts: CountedLoop): boolean {
  const { cells, comparison, bound, direction, step, body } = parts;
  const test = (counter: Place): unknown => binary(comparison, counter.value, bound());
  const update = (counter: Place): void => {
    const [value, size] = [counter.value, step()];
    // `k++` comes here as a step of 1, whatever `k` is.
    counter.value = binary(direction, value, typeof value === 'bigint' && size === 1 ? 1n : size);
  };
  return loop(session, labels, { cells, test, update, body }, parts);
}

/** A loop over an iterator, which only JavaScript can run. */
export function iterate(
  session: Session,
  labels: readonly string[],
  items: Iterable<unknown>,
  body: (item: unknown) => boolean | undefined,
): boolean {
  return within(session, { kind: 'break', labels }, (exit) => {
    let undecided = 0;
    for (const item of items) {
      if (within(session, { kind: 'continue', labels }, () => body(item))) return true;
      if (exit.flag && ++undecided > MOST_FORCED_STATEMENTS / 100)
        fail('a kernel value ends this loop, but its iterator runs in JavaScript. Use a counter');
    }
    return false;
  });
}
