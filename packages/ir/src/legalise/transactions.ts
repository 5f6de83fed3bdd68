/**
 * Finds the statements that work on one shared word and leave no other trace, such as the
 * compare-exchange loop with which a shader adds floats. They can be recorded, and run later, word
 * by word and in order. No pattern is matched, so any spelling of the loop will do.
 */
import type { Cluster } from '../analysis/contention.ts';
import { holdsMeeting } from '../analysis/phases.ts';
import { sitesOf, timesOf, type Site } from '../analysis/sites.ts';
import { dependenceOf } from '../analysis/uniformity.ts';
import { construct } from '../builder/constructors.ts';
import type { Variable } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { apply, select, Value } from '../builder/value.ts';
import type { Block, Kernel, Reference, Statement } from '../nodes.ts';
import { hasExit } from '../passes/exits.ts';
import { lanesOf, scalarOf } from '../types.ts';
import { blocksOf, definedId, isLoop, mapBlocks, referencesOf, statementsIn } from '../walk.ts';
import { addReplaced, alias, memoryOf, wordOf, laneWords, type Word } from './derive.ts';
import type { Event } from './events.ts';

export interface Transaction extends Event {
  /** How many words `operands` gives. */
  readonly words: number;
  /** Adds it to another kernel's trace, to work on `cell` with the operands that were recorded. */
  addTo(cell: Variable<'u32'>, operandAt: (position: number) => Word): void;
}

/** What an atomic leaves in a word that held `earlier`. */
export function updated({ op, args }: Pick<Site, 'op' | 'args'>, earlier: Word): Word {
  const [first, second] = args.map(wordOf);
  if (op === 'load') return earlier;
  if (op === 'store' || op === 'exchange') return first.bitcast('u32');
  const typed = earlier.bitcast(first.type);
  if (op === 'compareExchange') return select(typed.eq(first), second, typed).bitcast('u32');
  return apply<'u32'>(op, typed, first).bitcast('u32');
}

const idsTouchedIn = (block: Block): (number | undefined)[] =>
  statementsIn(block).flatMap((statement) => [
    statement.kind === 'set' ? statement.variable.id : definedId(statement),
    ...referencesOf(statement).map(({ id }) => id),
  ]);

/** Gives nothing unless every site of the cluster lies in one. */
export function transactionsOf(kernel: Kernel, { sites }: Cluster): Transaction[] | undefined {
  const siteAt = new Map<Statement, Site>(sites.map((site) => [site.statement, site]));
  const { varying: tainted } = dependenceOf(kernel.body, (statement) => siteAt.has(statement));
  const { written } = sitesOf(kernel);
  const sitesIn = (block: Block): Site[] => statementsIn(block).flatMap((s) => siteAt.get(s) ?? []);
  const found: Transaction[] = [];

  /** The statements of a block that are linked to one of them by what the word held. */
  function linkedTo(first: Statement, block: Block, ids: readonly Set<unknown>[]): Block {
    const linked = new Set([block.indexOf(first)]);
    for (const position of linked) {
      ids.forEach((others, other) => {
        if ([...ids[position]].some((id) => others.has(id))) linked.add(other);
      });
    }
    return block.filter((_, position) => linked.has(position));
  }

  function search(block: Block, loops: number): boolean {
    const ids = block.map(
      (statement) => new Set(idsTouchedIn([statement]).filter((id) => tainted.has(id!))),
    );
    for (let position = 0; position < block.length; position++) {
      const statement = block[position];
      if (sitesIn([statement]).length === 0) continue;
      const own = linkedTo(statement, block, ids);
      const end = block.indexOf(own.at(-1)!);
      const between = block.slice(block.indexOf(own[0]), end).filter((each) => !own.includes(each));
      const isUnbroken =
        !between.some((each) => hasExit(each) || holdsMeeting(each)) &&
        sitesIn(between).length === 0;
      const inner = loops + Number(isLoop(statement));
      // The innermost statements that will do leave the least to be run in order.
      const count = found.length;
      const nested = blocksOf(statement);
      if (own.length === 1 && nested.length > 0 && nested.every((each) => search(each, inner)))
        continue;
      found.length = count;
      const transaction = isUnbroken && transactionOf(own, between, loops);
      if (!transaction) return false;
      found.push(transaction);
      position = end;
    }
    return true;
  }

  function transactionOf(
    statements: Block,
    between: Block,
    loops: number,
  ): Transaction | undefined {
    const all = statementsIn(statements);
    const own = sitesIn(statements);
    const [{ index, access, phase }] = own;
    const local = new Set(all.map(definedId));
    const assigned = new Set(statementsIn(between).map((s) => s.kind === 'set' && s.variable.id));
    const hoisted: Statement[] = [];
    const hoist = (block: Block): Block =>
      block.flatMap((statement) => {
        const isInvariant =
          statement.kind === 'let' &&
          !siteAt.has(statement) &&
          !holdsMeeting(statement) &&
          !(written.has(memoryOf(statement)!) && statement.expression.kind !== 'length') &&
          referencesOf(statement).every(({ id }) => !local.has(id) && !assigned.has(id));
        if (!isInvariant) return mapBlocks(statement, hoist);
        local.delete(statement.result.id);
        hoisted.push(statement);
        return [];
      });
    const body = hoist(statements);
    const isContained = (statement: Statement): boolean => {
      if (siteAt.has(statement)) return true;
      if (statement.kind === 'set') return local.has(statement.variable.id);
      if (statement.kind !== 'let') return memoryOf(statement) === undefined;
      const { expression } = statement;
      if (expression.kind === 'get') return local.has(expression.variable.id);
      return ['op', 'shuffle', 'call'].includes(expression.kind);
    };
    const isOneWord = (site: Site): boolean =>
      site.index.key === index.key &&
      site.access.offset === access.offset &&
      lanesOf(site.type) === 1 &&
      !('id' in site.access.index && local.has(site.access.index.id));
    const needed = statementsIn(body).flatMap(
      (statement) =>
        siteAt.get(statement)?.args.filter((arg) => 'id' in arg) ?? referencesOf(statement),
    );
    const free = [
      ...new Map(needed.filter(({ id }) => !local.has(id)).map((each) => [each.id, each])).values(),
    ];
    const isSound =
      own.every(isOneWord) &&
      statementsIn(body).every(isContained) &&
      !statements.some((each) => hasExit(each) || holdsMeeting(each)) &&
      ![...free, ...hoisted.flatMap(referencesOf)].some(({ id }) => tainted.has(id));
    if (!isSound) return undefined;
    return {
      statements,
      phase,
      access,
      times: timesOf({ ...own[0], loops: own[0].loops.slice(0, loops) }),
      words: free.reduce((words, { type }) => words + lanesOf(type), 0),
      operands() {
        for (const statement of hoisted) currentTrace().add(statement);
        return free.flatMap((reference) => laneWords(new Value(reference)));
      },
      addTo: (cell, operandAt) => addOnCell(body, free, siteAt, cell, operandAt),
    };
  }

  return search(kernel.body, 0) ? found : undefined;
}

function addOnCell(
  body: Block,
  free: readonly Reference[],
  siteAt: ReadonlyMap<Statement, Site>,
  cell: Variable<'u32'>,
  operandAt: (position: number) => Word,
): void {
  let position = 0;
  for (const reference of free) {
    const scalar = scalarOf(reference.type);
    const lanes = Array.from({ length: lanesOf(reference.type) }, () => operandAt(position++));
    const typed = lanes.map((word) => (scalar === 'bool' ? word.ne(0) : word.bitcast(scalar)));
    alias(reference, construct(reference.type, typed));
  }
  addReplaced(body, (statement) => {
    const site = siteAt.get(statement);
    if (!site) return undefined;
    const earlier = cell.get();
    cell.set(updated(site, earlier));
    return earlier.bitcast(site.type as 'u32');
  });
}
