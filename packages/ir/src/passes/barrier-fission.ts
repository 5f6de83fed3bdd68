/**
 * Barrier fission. The code between two meetings becomes a phase, which every invocation runs
 * before any runs the next. The control flow round the meetings, with the uniform values that it
 * needs, becomes a driver that runs once. A value that passes from one phase to another is computed
 * again if it is cheap, and is otherwise spilled to a local array of one element.
 *
 * The caller says what is uniform, and so who drives: a workgroup's thread on the CPU, or the host
 * for all workgroups at once.
 */
import { piecesOf } from '../analysis/phases.ts';
import { dependenceOf, type Source, type Uniformity } from '../analysis/uniformity.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, Value } from '../builder/value.ts';
import {
  memoryNamed,
  type Access,
  type ArrayMemory,
  type Block,
  type Kernel,
  type Reference,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { lanesOf, scalarOf, withScalar, wordsOf, type NumericType, type Type } from '../types.ts';
import {
  blocksOf,
  definedReference,
  mapBlocks,
  referencesOf,
  renameIn,
  statementsIn,
} from '../walk.ts';
import { converge } from './converge.ts';
import { replaceExits } from './exits.ts';
import { traceBeside } from './rewrite.ts';

/** The longest chain of operations that is repeated to save a store and a load. */
const MOST_RECOMPUTED = 16;

/** Each method adds statements to the driver, which is the current trace. */
export interface Driving {
  /**
   * Has every invocation run `body`, which a `return` ends for that invocation. Its ids are its own,
   * but for the driver's values that are listed as `given`.
   */
  phase(body: Block, given: readonly Reference[]): void;
  /** Whether any invocation's element of this local array is other than zero. */
  vote(array: string): Value<'bool'>;
}

/** Gives the driver as the kernel's body, and adds the arrays of spilled values to its memories. */
export function splitAtBarriers(source: Kernel, varies: Source, driving: Driving): Kernel {
  const kernel = converge(source, varies);
  const trace = traceBeside(kernel.name, kernel.body);
  trace.memories.push(...kernel.memories);
  const fission = new Fission(kernel, dependenceOf(kernel.body, varies), driving);
  const body = trace.block(() => fission.drive(kernel.body, true));
  return { ...kernel, memories: trace.memories, body };
}

const storedType = (type: Type): NumericType =>
  (scalarOf(type) === 'bool' ? withScalar(type, 'u32') : type) as NumericType;

function declareSpill(type: Type): Access {
  const trace = currentTrace();
  const name = trace.freeName(`spill${trace.memories.length}`);
  const shape = { type: storedType(type), stride: wordsOf(type), length: 1 };
  trace.memories.push({ space: 'local', name, ...shape } satisfies ArrayMemory);
  return { memory: name, index: { type: 'u32', bits: [0] }, offset: 0 };
}

function save(place: Access, value: Value): void {
  const stored = value.to(scalarOf(storedType(value.type))).operand();
  currentTrace().add({ kind: 'store', ...place, value: stored });
}

/** What a phase reads or sets of that which is defined before it. */
function freeIn(phase: Block): Reference[] {
  const statements = statementsIn(phase);
  const own = new Set(statements.map((statement) => definedReference(statement)?.id));
  const free = statements.flatMap(referencesOf).filter(({ id }) => !own.has(id));
  return [...new Map(free.map((reference) => [reference.id, reference])).values()];
}

class Fission {
  readonly #kernel: Kernel;
  readonly #uniformity: Uniformity;
  readonly #driving: Driving;
  readonly #variables = new Set<number>();
  /** Values that can be computed again, with the length of the chain that gives them. */
  readonly #recipes = new Map<number, { statement: StatementOf<'let'>; depth: number }>();
  /** The ids that a phase needs from an earlier one, and cannot compute or be given. */
  readonly #crossing = new Set<number>();
  readonly #spills = new Map<number, Access>();

  constructor(kernel: Kernel, uniformity: Uniformity, driving: Driving) {
    this.#kernel = kernel;
    this.#uniformity = uniformity;
    this.#driving = driving;
    this.#survey(kernel.body);
  }

  #survey(block: Block): void {
    for (const piece of piecesOf(block)) {
      const needed = 'phase' in piece ? freeIn(piece.phase) : referencesOf(piece.meeting);
      for (const { id } of needed)
        if (this.#uniformity.varying.has(id) && !this.#recipes.has(id)) this.#crossing.add(id);
      if ('meeting' in piece) blocksOf(piece.meeting).forEach((inner) => this.#survey(inner));
      else piece.phase.forEach((statement) => this.#noteDefinition(statement));
    }
  }

  #noteDefinition(statement: Statement): void {
    if (statement.kind === 'var') this.#variables.add(statement.variable.id);
    if (statement.kind !== 'let' || !this.#isRepeatable(statement)) return;
    const depths = referencesOf(statement).map(
      ({ id }) => this.#recipes.get(id)?.depth ?? (this.#uniformity.varying.has(id) ? Infinity : 0),
    );
    const depth = 1 + Math.max(0, ...depths);
    if (depth <= MOST_RECOMPUTED) this.#recipes.set(statement.result.id, { statement, depth });
  }

  #isRepeatable({ expression, result }: StatementOf<'let'>): boolean {
    if (expression.kind === 'load') {
      const memory = memoryNamed(this.#kernel, expression.memory);
      return memory.space === 'buffer' && memory.access === 'input';
    }
    // Exact float arithmetic costs a GPU more than a load does.
    if (expression.kind === 'op') return scalarOf(result.type) !== 'f32';
    return ['shuffle', 'builtin', 'uniform', 'length'].includes(expression.kind);
  }

  drive(block: Block, isWhole = false): void {
    const trace = currentTrace();
    const pieces = piecesOf(block);
    let ballot: Access | undefined;
    pieces.forEach((piece, position) => {
      if ('phase' in piece) {
        const next = (pieces[position + 1] as { meeting?: Statement } | undefined)?.meeting;
        const vote = next?.kind === 'let' && next.expression.kind === 'vote' && next.expression;
        ballot = vote ? declareSpill('bool') : undefined;
        const cast = vote ? trace.block(() => save(ballot!, new Value(vote.args[0]))) : [];
        return this.#addPhase([...piece.phase, ...cast], isWhole && !next);
      }
      const { meeting } = piece;
      if (meeting.kind === 'let') {
        const variable = trace.reference('bool');
        trace.add({ kind: 'var', variable, value: this.#driving.vote(ballot!.memory).operand() });
        trace.add({ ...meeting, expression: { kind: 'get', variable } });
      } else if (meeting.kind !== 'barrier') {
        trace.add(mapBlocks(meeting, (inner) => trace.block(() => this.drive(inner))));
      }
    });
  }

  #addPhase(whole: Block, isLast: boolean): void {
    const trace = currentTrace();
    // A loop's test comes first, and where it fails there is no phase to run.
    const isUniform = (statement: Statement): boolean =>
      statementsIn(this.#uniformPartOf([statement])).length === statementsIn([statement]).length;
    const opening = whole.findIndex((statement) => !isUniform(statement));
    for (const statement of opening < 0 ? whole : whole.slice(0, opening)) trace.add(statement);
    if (opening < 0) return;
    const phase = whole.slice(opening);
    const free = freeIn(phase);
    const given = new Map<number, Reference>();
    const starts = new Map<number, Reference>();
    for (const variable of free)
      if (this.#variables.has(variable.id) && !this.#crossing.has(variable.id))
        starts.set(variable.id, trace.define(variable.type, { kind: 'get', variable }));

    const body = trace.block(() => {
      const restored = new Set<number>();
      const restore = (reference: Reference): void => {
        const { id } = reference;
        if (restored.has(id)) return;
        restored.add(id);
        const recipe = this.#recipes.get(id)?.statement;
        if (recipe) referencesOf(recipe).forEach(restore);
        if (recipe) trace.add(recipe);
        else if (this.#crossing.has(id)) this.#reload(reference);
        else given.set(id, starts.get(id) ?? reference);
        if (starts.has(id)) trace.add({ kind: 'var', variable: reference, value: starts.get(id)! });
      };
      free.forEach(restore);
      this.#addSaving(phase, isLast ? undefined : free);
    });
    const own = statementsIn(body).flatMap((statement) => definedReference(statement) ?? []);
    const names = new Map(own.map(({ id, type }) => [id, trace.reference(type)]));
    this.#driving.phase(renameIn(body, names), [...given.values()]);
    if (!isLast) for (const statement of this.#uniformPartOf(phase)) trace.add(statement);
  }

  #reload(reference: Reference): void {
    const trace = currentTrace();
    const { id, type } = reference;
    const loaded = define(storedType(type), { kind: 'load', ...this.#spills.get(id)! });
    const value = loaded.to(scalarOf(type)).operand();
    if (this.#variables.has(id)) return trace.add({ kind: 'var', variable: reference, value });
    const lanes = Array.from({ length: lanesOf(type) }, (_, lane) => lane);
    trace.add({
      kind: 'let',
      result: reference,
      expression: { kind: 'shuffle', args: [value], lanes },
    });
  }

  /** Adds a phase's own statements. With no `free` it is the last, and saves nothing. */
  #addSaving(phase: Block, free: readonly Reference[] | undefined): void {
    const trace = currentTrace();
    const assigned = new Set(statementsIn(phase).map((s) => s.kind === 'set' && s.variable.id));
    const changed = (free ?? []).filter(({ id }) => this.#crossing.has(id) && assigned.has(id));
    const saveChanged = (): void => {
      for (const variable of changed)
        save(this.#spills.get(variable.id)!, define(variable.type, { kind: 'get', variable }));
    };
    const leave = (): void => {
      saveChanged();
      trace.add({ kind: 'return' });
    };
    for (const statement of phase) {
      for (const each of replaceExits([statement], leave)) trace.add(each);
      const defined = statement.kind === 'for' ? undefined : definedReference(statement);
      if (!defined || !this.#crossing.has(defined.id)) continue;
      this.#spills.set(defined.id, declareSpill(defined.type));
      if (statement.kind === 'var') changed.push(defined);
      else save(this.#spills.get(defined.id)!, new Value(defined));
    }
    saveChanged();
  }

  /** What the driver must repeat, to keep up with the uniform values and jumps. */
  #uniformPartOf(block: Block): Block {
    const { varying, divergent } = this.#uniformity;
    return block.flatMap((statement) => {
      const defined = definedReference(statement);
      const touched = defined ? [defined, ...referencesOf(statement)] : referencesOf(statement);
      const isEffect = statement.kind === 'store' || statement.kind === 'emit';
      if (isEffect || divergent.has(statement) || touched.some(({ id }) => varying.has(id)))
        return [];
      const part = mapBlocks(statement, (inner) => this.#uniformPartOf(inner));
      const blocks = blocksOf(part);
      return blocks.length > 0 && blocks.every((inner) => inner.length === 0) ? [] : part;
    });
  }
}
