/**
 * Predication: brings every invocation of a workgroup to every barrier. One that has left a branch,
 * a round or the kernel goes through the motions with its effects switched off, until the place
 * where it rejoins the others. It keeps up with what is uniform, so uniform control flow stays.
 */
import { holdsMeeting } from '../analysis/phases.ts';
import { dependenceOf, type Source, type Uniformity } from '../analysis/uniformity.ts';
import { u32 } from '../builder/constructors.ts';
import { variable, when, type Variable } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, select, Value } from '../builder/value.ts';
import { zeroConstant } from '../ids.ts';
import {
  isConstant,
  type Block,
  type Expression,
  type Kernel,
  type Operand,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { blocksOf, isLoop, mapBlocks, routinesIn, statementsIn } from '../walk.ts';
import { addWithoutExits, hasExit } from './exits.ts';
import { traceBeside } from './rewrite.ts';

/** A loop that goes round no more often is finished sooner than its invocations could vote. */
const MOST_IDLE_ROUNDS = 32;
const [ACTIVE, RETURNED] = [0, 1];

/** Where the jumps of a loop rejoin, unless all its invocations take them together. */
type Rejoining = { readonly break: number; readonly continue: number } | 'together';

/** Gives the kernel itself if its barriers are in uniform control flow already. */
export function converge(kernel: Kernel, varies: Source): Kernel {
  const end = kernel.body.findLastIndex(holdsMeeting) + 1;
  if (end === 0) return kernel;
  const [head, tail] = [kernel.body.slice(0, end), kernel.body.slice(end)];
  let uniformity = dependenceOf(head, varies, { byScope: true });
  const isApart = (statement: Statement): boolean =>
    uniformity.divergent.has(statement) && (statement.kind === 'return' || holdsMeeting(statement));
  if (!statementsIn(head).some(isApart)) return kernel;
  for (;;) {
    const { varying } = uniformity;
    const lost = missedWhenIdle(head, uniformity).filter((id) => !varying.has(id));
    if (lost.length === 0) break;
    uniformity = dependenceOf(head, varies, { given: [...varying, ...lost], byScope: true });
  }

  const trace = traceBeside(kernel.name, kernel.body);
  const body = trace.block(() => {
    const showsOrder = statementsIn(head).some(
      (statement) => statement.kind === 'let' && statement.expression.kind === 'atomic',
    );
    const predication = new Predication(uniformity, showsOrder);
    predication.add(head, 'together');
    if (head.some((statement) => hasExit(statement)))
      when(predication.isActive().not(), () => trace.add({ kind: 'return' }));
    for (const statement of tail) trace.add(statement);
  });
  return { ...kernel, body };
}

/** Whether an invocation that is switched off may evaluate it, on values that mean nothing. */
function isHarmless(expression: Expression): boolean {
  if (expression.kind !== 'call') return expression.kind !== 'atomic';
  const { routine } = expression;
  return [routine, ...routinesIn(routine.body)].every(
    ({ body }) => !statementsIn(body).some(isLoop),
  );
}

/** The values and variables that an idle invocation does not keep up with. */
function missedWhenIdle(block: Block, uniformity: Uniformity): number[] {
  const { divergent } = uniformity;
  return block.flatMap((statement) => {
    if (statement.kind === 'let')
      return divergent.has(statement) && !isHarmless(statement.expression)
        ? statement.result.id
        : [];
    if (!isLoop(statement) || holdsMeeting(statement))
      return blocksOf(statement).flatMap((inner) => missedWhenIdle(inner, uniformity));
    if (!divergent.has(statement) && !returnsApart(statement, uniformity)) return [];
    return statementsIn(statement.body).flatMap((s) => (s.kind === 'set' ? s.variable.id : []));
  });
}

const returnsApart = (statement: Statement, { divergent }: Uniformity): boolean =>
  statementsIn([statement]).some((inner) => inner.kind === 'return' && divergent.has(inner));

class Predication {
  readonly #uniformity: Uniformity;
  /** Whether the places where a branch starts and ends must stay meetings. */
  readonly #showsOrder: boolean;
  /** The place that an invocation waits for. */
  readonly #waits: Variable<'u32'> = variable(u32(ACTIVE), 'waitsFor');
  #places = RETURNED;

  constructor(uniformity: Uniformity, showsOrder: boolean) {
    this.#uniformity = uniformity;
    this.#showsOrder = showsOrder;
  }

  isActive(): Value<'bool'> {
    return this.#waits.eq(ACTIVE);
  }

  add(block: Block, loop: Rejoining): void {
    const trace = currentTrace();
    let guarded: Statement[] = [];
    const flush = (): void => {
      if (guarded.length > 0) when(this.isActive(), () => this.#addFlagged(guarded, loop));
      guarded = [];
    };
    for (const statement of block) {
      const isDivergent = this.#uniformity.divergent.has(statement);
      const isPlain =
        !isDivergent && !holdsMeeting(statement) && !returnsApart(statement, this.#uniformity);
      if (!isPlain && !this.#isForAll(statement, loop)) {
        guarded.push(statement);
        continue;
      }
      flush();
      if (isPlain) trace.add(statement);
      else if (statement.kind === 'let') this.#addValue(statement);
      else if (statement.kind === 'if') this.#addBranch(statement, loop);
      else if (isLoop(statement)) this.#addLoop(statement);
      else trace.add(statement);
    }
    flush();
  }

  /** Whether idle invocations take part in a statement. */
  #isForAll(statement: Statement, loop: Rejoining): boolean {
    switch (statement.kind) {
      case 'let':
      case 'var':
        return true;
      case 'set':
        return this.#isUniform(statement.variable);
      case 'break':
      case 'continue':
        return loop === 'together';
      case 'if':
        return holdsMeeting(statement) || this.#isUniform(statement.condition);
      default:
        return holdsMeeting(statement);
    }
  }

  #isUniform(operand: Operand): boolean {
    return isConstant(operand) || !this.#uniformity.varying.has(operand.id);
  }

  #addFlagged(block: Block, loop: Rejoining): void {
    addWithoutExits(block, {
      raise: ({ kind }) =>
        this.#waits.set(
          kind === 'return' || loop === 'together' ? RETURNED : loop[kind as 'break'],
        ),
      isDown: () => this.isActive(),
    });
  }

  #addValue(statement: StatementOf<'let'>): void {
    const trace = currentTrace();
    const { result, expression, at } = statement;
    if (isHarmless(expression)) return trace.add(statement);
    const holder = trace.reference(result.type);
    trace.add({ kind: 'var', variable: holder, value: zeroConstant(result.type) });
    when(this.isActive(), () =>
      trace.add({
        kind: 'set',
        variable: holder,
        value: trace.define(result.type, expression, at),
      }),
    );
    trace.add({ ...statement, expression: { kind: 'get', variable: holder } });
  }

  #rejoinAt(place: number): void {
    this.#waits.set(select(this.#waits.eq(place), ACTIVE, this.#waits));
  }

  #leaveUnless(condition: Value<'bool'>, place: number): void {
    this.#waits.set(select(this.isActive().and(condition.not()), place, this.#waits));
  }

  #addBranch(branch: StatementOf<'if'>, loop: Rejoining): void {
    const trace = currentTrace();
    if (this.#isUniform(branch.condition))
      return trace.add(mapBlocks(branch, (block) => trace.block(() => this.add(block, loop))));
    const meet = (): void => void (this.#showsOrder && trace.add({ kind: 'barrier' }));
    const isTaken = new Value<'bool'>(branch.condition);
    meet();
    for (const [block, isOwn] of [
      [branch.accept, isTaken],
      [branch.reject, isTaken.not()],
    ] as const) {
      if (block.length === 0) continue;
      const end = ++this.#places;
      this.#leaveUnless(isOwn, end);
      this.add(block, loop);
      this.#rejoinAt(end);
      meet();
    }
  }

  /** Whether all who are in a loop take its `break`s and `continue`s together. */
  #jumpsTogether(block: Block, isApart = false): boolean {
    return block.every((statement) => {
      if (statement.kind !== 'if')
        return !isApart || (statement.kind !== 'break' && statement.kind !== 'continue');
      const parts = isApart || !this.#isUniform(statement.condition);
      return blocksOf(statement).every((inner) => this.#jumpsTogether(inner, parts));
    });
  }

  #addLoop(loop: StatementOf<'for' | 'loop'>): void {
    const trace = currentTrace();
    const isCounted = loop.kind === 'for';
    const hasUniformBounds =
      !isCounted || [loop.from, loop.to].every((end) => this.#isUniform(end));
    const isShort =
      isCounted && isConstant(loop.to) && loop.to.bits[0] <= MOST_IDLE_ROUNDS * loop.step;
    const rejoining: Rejoining =
      hasUniformBounds && this.#jumpsTogether(loop.body)
        ? 'together'
        : { break: ++this.#places, continue: ++this.#places };
    const mayEmpty = rejoining !== 'together' || returnsApart(loop, this.#uniformity);
    const isAnyActive = (): Value<'bool'> =>
      define('bool', { kind: 'vote', args: [this.isActive().operand()] });
    const round = (): void => {
      if (mayEmpty && !(isShort && hasUniformBounds))
        when(isAnyActive().not(), () => trace.add({ kind: 'break' }));
      this.add(loop.body, rejoining);
      if (rejoining !== 'together') this.#rejoinAt(rejoining.continue);
    };
    const addUniform = (): void => trace.add({ ...loop, body: trace.block(round) });

    if (loop.kind === 'for' && rejoining !== 'together' && !hasUniformBounds) {
      const next = trace.reference('u32');
      trace.add({ kind: 'var', variable: next, value: loop.from });
      const body = trace.block(() => {
        trace.add({
          kind: 'let',
          result: loop.counter,
          expression: { kind: 'get', variable: next },
        });
        const counter = new Value<'u32'>(loop.counter);
        trace.add({ kind: 'set', variable: next, value: counter.add(loop.step).operand() });
        this.#leaveUnless(counter.lt(new Value<'u32'>(loop.to)), rejoining.break);
        round();
      });
      trace.add({ kind: 'loop', body });
    } else if (
      mayEmpty ||
      !this.#uniformity.divergent.has(loop) ||
      (isCounted && isConstant(loop.to))
    ) {
      addUniform();
    } else {
      // If no invocation is active, the loop's bounds may be nonsense.
      when(isAnyActive(), addUniform);
    }
    if (rejoining !== 'together') this.#rejoinAt(rejoining.break);
  }
}
