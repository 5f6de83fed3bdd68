import { contentionOf, isShared } from '../analysis/contention.ts';
import { fromWords } from '../bits.ts';
import { hasMessages, messageText } from '../messages.ts';
import {
  buffersOf,
  isConstant,
  memoryNamed,
  type Access,
  type Kernel,
  type Memory,
  type Operand,
  type Routine,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { OPS } from '../ops.ts';
import { prune } from '../passes/dead-code.ts';
import { scalarOf, wordsOf as sizeOf } from '../types.ts';
import { hasEffect, operandsOf, routinesIn, statementsIn } from '../walk.ts';
import { interpret, type InterpretedDispatch } from './interpret.ts';
import type { Observer, Words } from './invocation.ts';
import { RaceDetector, type Touch } from './races.ts';

/** One place in a kernel whose result is not promised, or probably not meant. */
export interface Finding {
  /**
   * - `domain`: a float became subnormal, infinite or NaN, or came from a native operation.
   * - `range`: an access lay past the end. That has one result everywhere, but is often a slip.
   * - `race`: two invocations met on a word, one writing, with no barrier between them.
   * - `assert`: one of the kernel's own assertions failed.
   */
  readonly kind: 'domain' | 'range' | 'race' | 'assert';
  readonly kernel: string;
  /** Such as `mul`, `load` or `store`. */
  readonly operation: string;
  /** The first invocation that it was seen in. */
  readonly index: number;
  /** The `file:line:column` that it was built at, or else that of the call which led there. */
  readonly at: string | undefined;
  /** All of the above, with the values involved. */
  readonly message: string;
}

type Problem = readonly [kind: Finding['kind'], detail: string];
type Moment = Pick<Touch, 'invocation' | 'group' | 'phase'>;
type WordsOf = (operand: Operand) => Words;

/** These only pass on a float that was made elsewhere. */
const CARRIERS = ['get', 'call', 'shuffle'];

function departure(bits: number): string | undefined {
  const [exponent, fraction] = [(bits >>> 23) & 0xff, bits & 0x7fffff];
  if (exponent === 0xff) return fraction ? 'NaN' : 'infinite';
  return exponent === 0 && fraction ? 'subnormal' : undefined;
}

function departureOf(operand: Operand, wordsOf: WordsOf): string | undefined {
  // Only a NaN needs more of a double than `normalFloats` leaves it.
  if (scalarOf(operand.type) === 'f64')
    return fromWords('f64', wordsOf(operand)).some(Number.isNaN) ? 'NaN' : undefined;
  return scalarOf(operand.type) === 'f32'
    ? wordsOf(operand).map(departure).find(Boolean)
    : undefined;
}

function show(operand: Operand, wordsOf: WordsOf): string {
  const lanes = fromWords(scalarOf(operand.type), wordsOf(operand));
  return lanes.length > 1 ? `(${lanes.join(', ')})` : String(lanes[0]);
}

/** Blames the statement at which a float leaves the domain, and not those that it then reaches. */
function domainProblem(statement: Statement, wordsOf: WordsOf): Problem | undefined {
  const operands = operandsOf(statement);
  const strayed = operands.filter((operand) => departureOf(operand, wordsOf));
  const literal = strayed.find(isConstant);
  if (literal)
    return [
      'domain',
      `takes the literal ${show(literal, wordsOf)}, which is ${departureOf(literal, wordsOf)}`,
    ];
  if (statement.kind !== 'let' || strayed.length > 0) return undefined;
  const { expression, result } = statement;
  if (expression.kind === 'op' && OPS[expression.op].native)
    return ['domain', 'gives last bits that differ between drivers'];
  const how = CARRIERS.includes(expression.kind) ? undefined : departureOf(result, wordsOf);
  if (!how) return undefined;
  const source =
    expression.kind === 'op'
      ? `of ${operands.map((operand) => show(operand, wordsOf)).join(' and ')}`
      : expression.kind === 'load'
        ? `of ${expression.memory}[${wordsOf(expression.index)}]`
        : `"${(expression as { uniform?: string }).uniform}"`;
  return ['domain', `${source} gives ${show(result, wordsOf)}, which is ${how}`];
}

function failedAssertion(statement: Statement, wordsOf: WordsOf): Problem | undefined {
  if (statement.kind !== 'let' || statement.expression.kind !== 'call') return undefined;
  const { routine, args } = statement.expression;
  if (routine.message?.kind !== 'assert') return undefined;
  const text = messageText(routine, args.flatMap(wordsOf));
  return ['assert', text ? `failed: ${text}` : 'failed'];
}

function operationOf(statement: Statement): string {
  if (statement.kind !== 'let') return statement.kind;
  const { expression } = statement;
  if (expression.kind === 'op') return expression.op;
  if (expression.kind === 'call') return expression.routine.message?.kind ?? 'call';
  return 'op' in expression ? `${expression.kind} ${expression.op}` : expression.kind;
}

class MemoryChecker {
  readonly #kernel: Kernel;
  readonly #buffers: readonly Uint32Array[];
  /** Stores of which the last invocation's wins, so that to collide is no race. */
  readonly #scattering: ReadonlySet<Statement>;
  readonly #detectors = new Map<Memory, { group: number; detector: RaceDetector }>();

  constructor(kernel: Kernel, buffers: readonly Uint32Array[]) {
    this.#kernel = kernel;
    this.#buffers = buffers;
    const { scatters } = contentionOf(kernel);
    this.#scattering = new Set(
      scatters.flatMap(({ sites }) => sites.map(({ statement }) => statement)),
    );
  }

  problems(statement: StatementOf<'let' | 'store'>, wordsOf: WordsOf, now: Moment): Problem[] {
    const writes = statement.kind === 'store';
    const access = (writes ? statement : statement.expression) as Partial<Access>;
    if (!access.index) return [];
    const memory = memoryNamed(this.#kernel, access.memory!);
    const [element] = wordsOf(access.index);
    const first = element * memory.stride + access.offset!;
    const end = first + sizeOf((writes ? statement.value : statement.result).type);
    const length = this.#lengthOf(memory, now.invocation);
    const place = `${writes ? 'to' : 'of'} ${memory.name}[${element}]`;

    const problems: Problem[] = [];
    if (end > length * memory.stride) {
      problems.push([
        'range',
        `${place} runs past the ${'slot' in memory ? 'slot' : 'length'} of ${length}`,
      ]);
    }
    const isPlain = writes || statement.expression.kind === 'load';
    const detector =
      isPlain && !this.#scattering.has(statement)
        ? this.#detectorFor(memory, now.group)
        : undefined;
    for (let word = first; detector && word < Math.min(end, length * memory.stride); word++) {
      const value = writes ? wordsOf(statement.value)[word - first] : undefined;
      const rival = detector.touch(word, { ...now, statement, writes, value });
      const other = rival?.statement.at ? ` at ${rival.statement.at}` : '';
      if (rival)
        problems.push(['race', `${place} races with invocation ${rival.invocation}${other}`]);
    }
    return problems;
  }

  #lengthOf(memory: Memory, invocation: number): number {
    if (memory.space !== 'buffer') return memory.length;
    const length = this.#buffers[buffersOf(this.#kernel).indexOf(memory)].length / memory.stride;
    return 'slot' in memory
      ? Math.max(0, Math.min(memory.slot, length - invocation * memory.slot))
      : length;
  }

  #detectorFor(memory: Memory, group: number): RaceDetector | undefined {
    if (!isShared(memory)) return undefined;
    const known = this.#detectors.get(memory);
    if (known && (memory.space === 'buffer' || known.group === group)) return known.detector;
    const detector = new RaceDetector();
    this.#detectors.set(memory, { group, detector });
    return detector;
  }
}

interface Sighting {
  readonly statement: Statement;
  readonly index: number;
  readonly problem: Problem;
  readonly routine: Routine | undefined;
  at: string | undefined;
}

function findingOf(kernel: Kernel, { statement, index, problem, routine, at }: Sighting): Finding {
  const [[kind, detail], operation] = [problem, operationOf(statement)];
  const where = [
    `kernel "${kernel.name}"`,
    routine && `function "${routine.name}"`,
    'name' in statement && statement.name && `value "${statement.name}"`,
    at,
    `invocation ${index}`,
  ];
  const message = `${where.filter(Boolean).join(', ')}: ${operation} ${detail}`;
  return { kind, kernel: kernel.name, operation, index, at, message };
}

/** Runs a kernel as `interpret` does, and gives the first finding of each kind at each statement. */
export function interpretChecked(
  source: Kernel,
  dispatch: InterpretedDispatch,
  repeats = 1,
): Finding[] {
  // Reading one member of a struct loads them all, and no device runs the unused loads.
  const body = prune(source.body, new Set(), new Set(), (e) => hasEffect(e) || hasMessages(e));
  const kernel = { ...source, body };
  const sightings: Sighting[] = [];
  const reported = {
    domain: new Set<Statement>(),
    range: new Set<Statement>(),
    race: new Set<Statement>(),
    assert: new Set<Statement>(),
  };
  const memories = new MemoryChecker(kernel, dispatch.buffers);

  /** Sightings in functions that have no lines, each with the function whose call is yet to end. */
  const unplaced = new Map<Sighting, Routine | undefined>();

  const routineOf = (statement: Statement): Routine | undefined =>
    routinesIn(kernel.body).find(({ body }) => statementsIn(body).includes(statement));

  function report(statement: Statement, index: number, problem: Problem): void {
    if (reported[problem[0]].has(statement)) return;
    reported[problem[0]].add(statement);
    const called =
      statement.kind === 'let' &&
      statement.expression.kind === 'call' &&
      statement.expression.routine;
    const at = statement.at ?? (called ? called.message?.at : undefined);
    const sighting = { statement, index, problem, routine: routineOf(statement), at };
    sightings.push(sighting);
    if (!at && sighting.routine) unplaced.set(sighting, sighting.routine);
  }

  function noteCall(call: Statement, ended: Routine): void {
    for (const [sighting, awaited] of unplaced) {
      if (awaited !== ended) continue;
      sighting.at = call.at;
      if (call.at) unplaced.delete(sighting);
      else unplaced.set(sighting, routineOf(call));
    }
  }

  function observerOf(invocation: number): Observer {
    let now: Moment = {
      invocation,
      group: Math.floor(invocation / (kernel.workgroupSize ?? 1)),
      phase: 0,
    };
    return (statement, wordsOf) => {
      if (statement.kind === 'barrier') now = { ...now, phase: now.phase + 1 };
      const touches = statement.kind === 'let' || statement.kind === 'store';
      const problems = touches ? memories.problems(statement, wordsOf, now) : [];
      if (statement.kind === 'let' && statement.expression.kind === 'call')
        noteCall(statement, statement.expression.routine);
      for (const problem of [
        domainProblem(statement, wordsOf),
        failedAssertion(statement, wordsOf),
        ...problems,
      ]) {
        if (problem) report(statement, invocation, problem);
      }
    };
  }

  for (let round = 0; round < repeats; round++)
    interpret(kernel, dispatch, (index) => observerOf(round * dispatch.count + index));
  return sightings.map((sighting) => findingOf(kernel, sighting));
}
