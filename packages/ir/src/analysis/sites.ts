/** Every place where a kernel touches memory, and which of them can touch the same words. */
import {
  memoryNamed,
  type Access,
  type AtomicOp,
  type Block,
  type Kernel,
  type Operand,
  type StatementOf,
} from '../nodes.ts';
import { wordsOf, type Type } from '../types.ts';
import { accessOf, isJump, isLoop, referencesOf, statementsIn } from '../walk.ts';
import { phasesOf, type Phase } from './phase-graph.ts';
import { piecesOf } from './phases.ts';
import { greatestDivisor, Polynomial } from './polynomial.ts';
import { Values, type Inequality } from './values.ts';

interface Surroundings {
  /** What holds whenever it is reached. */
  readonly facts: readonly Inequality[];
  /** Whether invocations may differ in whether they reach it. */
  readonly isConditional: boolean;
  /** The most rounds of each loop around it, from the outermost in. */
  readonly loops: readonly { readonly rounds: number }[];
}

export interface Site extends Surroundings {
  readonly statement: StatementOf<'let' | 'store'>;
  readonly access: Access;
  /** An exchange whose result is unused counts as a store. */
  readonly op: AtomicOp | 'store';
  readonly isAtomic: boolean;
  readonly args: readonly Operand[];
  readonly type: Type;
  /** In the memory's elements, which have `stride` words. */
  readonly index: Polynomial;
  readonly stride: number;
  /** Whether anything reads the value that it yields. */
  readonly isUsed: boolean;
  readonly order: number;
  readonly phase: Phase;
}

export interface Sites {
  readonly values: Values;
  /** By memory, in program order. Memories that are never written are left out. */
  readonly written: ReadonlyMap<string, readonly Site[]>;
}

export const isWrite = ({ op }: Pick<Site, 'op'>): boolean => op !== 'load';

const surveys = new WeakMap<Kernel, Sites>();

export function sitesOf(kernel: Kernel): Sites {
  if (surveys.has(kernel)) return surveys.get(kernel)!;
  const all = statementsIn(kernel.body);
  const used = new Set(all.flatMap(referencesOf).map(({ id }) => id));
  const written = new Map<string, Site[]>();
  for (const statement of all) {
    const access = accessOf(statement) as (Access & { kind: string; op?: string }) | undefined;
    if (access && access.kind !== 'load' && access.op !== 'load') written.set(access.memory, []);
  }
  const values = new Values(kernel, new Set(written.keys()));
  const phases = phasesOf(kernel.body);
  let order = 0;

  function addSite(statement: Site['statement'], around: Surroundings, phase: Phase): void {
    const access = accessOf(statement);
    if (!access || !written.has(access.memory)) return;
    const isStore = statement.kind === 'store';
    const atomic = !isStore && statement.expression.kind === 'atomic' && statement.expression;
    const isUsed = !isStore && used.has(statement.result.id);
    const op = isStore ? 'store' : atomic ? atomic.op : 'load';
    written.get(access.memory)!.push({
      ...around,
      statement,
      access,
      op: op === 'exchange' && !isUsed ? 'store' : op,
      isAtomic: !!atomic,
      args: isStore ? [statement.value] : atomic ? atomic.args : [],
      type: (isStore ? statement.value : statement.result).type,
      index: values.of(access.index).value,
      stride: memoryNamed(kernel, access.memory).stride,
      isUsed,
      order: order++,
      phase,
    });
  }

  /** Inside a phase, `within` is that phase. */
  function visit(block: Block, outer: Surroundings, within?: Phase): Surroundings {
    let around = outer;
    if (!within) {
      for (const piece of piecesOf(block)) {
        if ('phase' in piece) around = visit(piece.phase, around, phases.get(piece.phase));
        else around = enter(piece.meeting, around, undefined);
      }
    } else for (const statement of block) around = enter(statement, around, within);
    return around;
  }

  function enter(statement: Block[number], around: Surroundings, phase?: Phase): Surroundings {
    if (statement.kind === 'var' || statement.kind === 'set') values.assign(statement);
    if (statement.kind === 'let') values.define(statement, around.loops.length > 0);
    if (statement.kind === 'let' || statement.kind === 'store') addSite(statement, around, phase!);
    if (isLoop(statement)) {
      const rounds = statement.kind === 'for' ? values.enter(statement) : Infinity;
      const bounds = statement.kind === 'for' ? [statement.counter, statement.to] : [];
      const [low, high] = bounds.map((operand) => values.of(operand).value);
      const facts = low ? [...around.facts, { low, high, isSigned: false }] : around.facts;
      visit(statement.body, { ...around, facts, loops: [...around.loops, { rounds }] }, phase);
    }
    if (statement.kind !== 'if') return around;
    const { value, ifTrue = [], ifFalse = [] } = values.of(statement.condition);
    const [accepted, rejected] = [ifTrue, ifFalse].map((facts) => ({
      ...around,
      facts: [...around.facts, ...facts].slice(0, 64),
      isConditional: around.isConditional || value.atoms.some((atom) => !atom.isUniform),
    }));
    visit(statement.accept, accepted, phase);
    visit(statement.reject, rejected, phase);
    if (statement.accept.some(isJump)) return rejected;
    return statement.reject.some(isJump) ? accepted : around;
  }

  visit(kernel.body, { facts: values.givens, isConditional: false, loops: [] });
  surveys.set(kernel, { values, written });
  return surveys.get(kernel)!;
}

export const isSteady = ({ index }: Site): boolean => index.atoms.every((atom) => atom.isSteady);

/** How often one invocation can reach a site. */
export const timesOf = ({ loops }: Site): number =>
  loops.reduce((times, { rounds }) => times * Math.max(rounds, 1), 1);

/** A run of words at an index, as a site touches or as part of one does. */
export type Span = Pick<Site, 'access' | 'index' | 'stride' | 'type'>;

/** Whether two spans can overlap. `inOneInvocation` says that their steady atoms are then equal. */
export function canMeet(a: Span, b: Span, inOneInvocation = false): boolean {
  if (a.access.member !== b.access.member) return false;
  const isShared = inOneInvocation ? 'isSteady' : 'isUniform';
  // Each term that the two need not agree on moves them apart by some multiple of its factor.
  let period = 0;
  for (const [own, other] of [
    [a.index, b.index],
    [b.index, a.index],
  ]) {
    for (const { atoms, factor } of own.terms) {
      if (atoms.length === 0) continue;
      const cancelled = atoms.every((atom) => atom[isShared]) ? other.factorOf(atoms) : 0;
      period = greatestDivisor(period, factor - cancelled);
    }
  }
  period *= a.stride;
  const distance = (a.index.offset - b.index.offset) * a.stride + a.access.offset - b.access.offset;
  for (let apart = 1 - wordsOf(a.type); apart < wordsOf(b.type); apart++) {
    if (period === 0 ? distance === apart : (distance - apart) % period === 0) return true;
  }
  return false;
}

/** Whether one invocation can reach `later` after `earlier`. */
export function canFollow(later: Site, earlier: Site): boolean {
  return (
    later.order > earlier.order || (later.loops.length > 0 && later.loops[0] === earlier.loops[0])
  );
}

/** Whether a load can give what its own invocation stored. */
export function canSee(load: Site, store: Site): boolean {
  return canFollow(load, store) && canMeet(load, store, true);
}

export const wordKeys = ({ index, stride, access, type }: Span): string[] =>
  Array.from({ length: wordsOf(type) }, (_, step) => {
    const word = access.offset + step;
    return `${index.plus(Polynomial.of(Math.floor(word / stride))).key} ${word % stride}`;
  });

/** Sites are compared in pairs, and past this many all of a member are taken to meet. */
const MOST_COMPARISONS = 250_000;

/** Parts one memory's sites so that no write meets a site of another part. Each part has a write. */
export function clustersOf(sites: readonly Site[]): Site[][] {
  const writes = sites.filter(isWrite);
  const isCrowded = sites.length * writes.length > MOST_COMPARISONS;
  const clusterOf = new Map(sites.map((site) => [site, [site]]));
  const compared = isCrowded ? new Map(writes.map((w) => [w.access.member, w])).values() : writes;
  for (const write of compared) {
    for (const site of sites) {
      const [own, other] = [clusterOf.get(write)!, clusterOf.get(site)!];
      if (own === other) continue;
      if (isCrowded ? site.access.member !== write.access.member : !canMeet(site, write)) continue;
      for (const moved of other) clusterOf.set(moved, own);
      own.push(...other);
    }
  }
  const clusters = new Set(writes.map((write) => clusterOf.get(write)!));
  return [...clusters].map((cluster) => cluster.sort((a, b) => a.order - b.order));
}
