/** Every place where a kernel touches memory, and which of them can touch the same words. */
import {
  isConstant,
  isJump,
  lanesOf,
  memoryNamed,
  operandsOf,
  statementsIn,
  type AtomicOp,
  type Block,
  type Grid,
  type Kernel,
  type Statement,
  type Type,
} from '@isobit/ir';
import { greatestDivisor } from '../translate/facts.ts';
import type { MemberAccess } from '../translate/memory.ts';
import { Polynomial } from './polynomial.ts';
import { Values, type Inequality } from './values.ts';

interface Surroundings {
  /** What holds whenever it is reached. */
  readonly facts: readonly Inequality[];
  /** Whether invocations may differ in whether they reach it. */
  readonly isConditional: boolean;
  /** Whether a condition that `facts` cannot express, such as `l % 2 == 0`, picks who does. */
  readonly isSifted: boolean;
  /** The most rounds of each loop around it, from the outermost in. */
  readonly loops: readonly { readonly rounds: number }[];
}

export interface Site extends Surroundings {
  readonly statement: Statement;
  readonly access: MemberAccess;
  readonly op: AtomicOp | 'store';
  readonly type: Type;
  /** In the memory's elements, which have `stride` words. */
  readonly index: Polynomial;
  readonly stride: number;
  /** Whether anything reads the earlier value that it yields. */
  readonly isUsed: boolean;
  readonly order: number;
  /** How many barriers stand before it. */
  readonly phase: number;
}

function accessIn(statement: Statement): MemberAccess | undefined {
  const holder = statement.kind === 'let' ? statement.expression : statement;
  return 'offset' in holder ? (holder as MemberAccess & typeof holder) : undefined;
}

export function sitesOf(kernel: Kernel & { grid: Grid }): { sites: Site[]; values: Values } {
  const all = statementsIn(kernel.body);
  const used = new Set(all.flatMap(operandsOf).map((each) => !isConstant(each) && each.id));
  const isLoad = (each: Statement): boolean =>
    each.kind === 'let' && each.expression.kind === 'load';
  const written = all.flatMap((each) => (isLoad(each) ? [] : (accessIn(each)?.memory ?? [])));
  const values = new Values(kernel, new Set(written));
  const sites: Site[] = [];
  let phase = 0;

  function addSite(statement: Statement & { kind: 'let' | 'store' }, around: Surroundings): void {
    const access = accessIn(statement);
    if (!access) return;
    const isStore = statement.kind === 'store';
    const isUsed = !isStore && used.has(statement.result.id);
    const op = isStore ? 'store' : ((access as { op?: AtomicOp }).op ?? 'load');
    sites.push({
      ...around,
      statement,
      access,
      op: op === 'exchange' && !isUsed ? 'store' : op,
      type: (isStore ? statement.value : statement.result).type,
      index: values.of(access.index).value,
      stride: memoryNamed(kernel, access.memory).stride,
      isUsed,
      order: sites.length,
      phase,
    });
  }

  function visit(block: Block, outer: Surroundings): void {
    let around = outer;
    for (const statement of block) {
      if (statement.kind === 'barrier') phase++;
      if (statement.kind === 'var' || statement.kind === 'set') values.assign(statement);
      if (statement.kind === 'let') values.define(statement, around.loops.length > 0);
      if (statement.kind === 'let' || statement.kind === 'store') addSite(statement, around);
      if (statement.kind === 'loop' || statement.kind === 'for') {
        const rounds = statement.kind === 'for' ? values.enter(statement) : Infinity;
        visit(statement.body, { ...around, loops: [...around.loops, { rounds }] });
      }
      if (statement.kind !== 'if') continue;
      const { value, ifTrue = [], ifFalse = [] } = values.of(statement.condition);
      const isVarying = value.atoms.some((atom) => !atom.isUniform);
      const isScrambled = value.atoms.some((atom) => atom.isScrambled);
      const [accepted, rejected] = [ifTrue, ifFalse].map((facts) => ({
        ...around,
        facts: [...around.facts, ...facts].slice(0, 64),
        isConditional: around.isConditional || isVarying,
        isSifted: around.isSifted || isScrambled || (isVarying && facts.length !== 1),
      }));
      visit(statement.accept, accepted);
      visit(statement.reject, rejected);
      if (statement.accept.some(isJump)) around = rejected;
      else if (statement.reject.some(isJump)) around = accepted;
    }
  }

  visit(kernel.body, { facts: values.givens, isConditional: false, isSifted: false, loops: [] });
  return { sites, values };
}

export const isSteady = ({ index }: Site): boolean => index.atoms.every((atom) => atom.isSteady);

/** A run of words at an index, as a site touches or as part of one does. */
export type Span = Pick<Site, 'access' | 'index' | 'stride' | 'type'>;

/** Whether two spans can overlap. `inOneInvocation` says that their steady atoms are then equal. */
export function canMeet(a: Span, b: Span, inOneInvocation = false): boolean {
  if (a.access.member !== b.access.member) return false;
  const [first, second] = [a.index, b.index].map((index) => ({
    shared: index.where((atoms) =>
      atoms.every((atom) => atom[inOneInvocation ? 'isSteady' : 'isUniform']),
    ),
    whole: index,
  }));
  const gap = first.shared.minus(second.shared);
  const free = [gap, first.whole.minus(first.shared), second.whole.minus(second.shared)];
  const factors = free.flatMap(({ terms }) => terms.filter(({ atoms }) => atoms.length > 0));
  const period = a.stride * factors.reduce((all, { factor }) => greatestDivisor(all, factor), 0);
  const distance = gap.offset * a.stride + a.access.offset - b.access.offset;
  for (let apart = 1 - lanesOf(a.type); apart < lanesOf(b.type); apart++) {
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

export const wordKeys = ({ index, stride, access, type }: Span): string[] =>
  Array.from({ length: lanesOf(type) }, (_, lane) => {
    const word = access.offset + lane;
    return `${index.plus(Polynomial.of(Math.floor(word / stride))).key} ${word % stride}`;
  });
