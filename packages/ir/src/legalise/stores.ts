/** Takes the free stores and atomics out of a kernel that has no barrier, leaving slots and emits. */
import { isPrivate, ownSlot } from '../analysis/ownership.ts';
import { Polynomial } from '../analysis/polynomial.ts';
import { canSee, clustersOf, isWrite, sitesOf, type Site } from '../analysis/sites.ts';
import type { Values } from '../analysis/values.ts';
import { construct, u32 } from '../builder/constructors.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, select, type Value } from '../builder/value.ts';
import { buffersOf, type BufferMemory, type Kernel, type Statement } from '../nodes.ts';
import { scalarOf, wordsOf } from '../types.ts';
import {
  addReplaced,
  builtinWord,
  derive,
  loadWord,
  NeedsSequence,
  storeValue,
  wordOf,
  type Word,
} from './derive.ts';
import { withUnwrittenAsInputs } from './slots.ts';
import { kindOf, planStores, type Part } from './store-plan.ts';
import { byCollectives, type Rewriter } from './stores-as-emits.ts';
import { updated } from './transactions.ts';

export interface PortableStores {
  readonly kernel: Kernel;
  /** Further names for the source's buffers. As an input, each must show the old contents. */
  readonly aliases: ReadonlyMap<string, string>;
  /** The collectives whose invocations remember what they emit, in a log of limited length. */
  readonly logged: ReadonlySet<string>;
}

export function lowerStores(source: Kernel): PortableStores {
  const kernel = withUnwrittenAsInputs(withPlainAtomics(source));
  const { values, written } = sitesOf(kernel);
  const [aliases, logged] = [new Map<string, string>(), new Set<string>()];
  const lowered = derive(kernel, () => {
    const trace = currentTrace();
    const rewriters = new Map<string, Rewriter>();
    const siteAt = new Map<Statement, Site>();
    for (const memory of buffersOf(kernel)) {
      if (memory.access !== 'storage') continue;
      const sites = written.get(memory.name)!;
      for (const site of sites) siteAt.set(site.statement, site);
      let isDeclared = false;
      const declare = (form: Partial<BufferMemory>, part?: Part): BufferMemory => {
        const name = isDeclared ? trace.freeName(memory.name) : memory.name;
        const declared = { ...memory, ...form, name } as BufferMemory;
        if (isDeclared) aliases.set(name, memory.name);
        if (part?.recall === 'log') logged.add(name);
        trace.memories[isDeclared ? trace.memories.length : trace.memories.indexOf(memory)] =
          declared;
        isDeclared = true;
        return declared;
      };
      const plan = planStores(sites, values);
      rewriters.set(
        memory.name,
        'slot' in plan
          ? inSlots(sites, plan.slot, values, declare)
          : byCollectives(memory, plan.parts, declare),
      );
    }
    const finish = (): void => rewriters.forEach((rewriter) => rewriter.finish?.());
    addReplaced(kernel.body, (statement) => {
      const site = siteAt.get(statement);
      const rewriter = site && rewriters.get(site.access.memory)!;
      if (rewriter && !isWrite(site)) return rewriter.load(site);
      if (rewriter) rewriter.write(site);
      if (statement.kind === 'return') finish();
      if (statement.kind === 'let' && statement.expression.kind === 'length')
        return rewriters.get(statement.expression.memory)?.length?.();
      return rewriter && 'replaced';
    });
    finish();
  });
  return { kernel: lowered, aliases, logged };
}

/** Leaves only the atomics that contend, all of which must commute. */
function withPlainAtomics(kernel: Kernel): Kernel {
  const { values, written } = sitesOf(kernel);
  const contending = new Set<Statement>();
  for (const sites of [...written.values()].flatMap(clustersOf)) {
    if (sites.every(({ op }) => op === 'load' || op === 'store') || isPrivate(sites, values))
      continue;
    const odd = sites.find(
      (site) => site.isUsed || site.op === 'compareExchange' || kindOf(site) !== kindOf(sites[0]),
    );
    if (odd)
      throw new NeedsSequence(
        `atomics of several kinds meet on "${odd.access.memory}"`,
        odd.statement.at,
      );
    for (const { statement } of sites) contending.add(statement);
  }
  const used = new Set([...written.values()].flat().map((site) => site.isUsed && site.statement));
  return derive(kernel, () =>
    addReplaced(kernel.body, (statement) => {
      if (
        statement.kind !== 'let' ||
        statement.expression.kind !== 'atomic' ||
        contending.has(statement)
      )
        return undefined;
      const { kind: _kind, op, args, ...access } = statement.expression;
      const earlier = define('u32', { kind: 'load', ...access });
      const value = updated({ op, args }, earlier).operand();
      if (op !== 'load') currentTrace().add({ kind: 'store', ...access, value, at: statement.at });
      return op === 'load' || used.has(statement)
        ? earlier.bitcast(statement.result.type as 'u32')
        : 'replaced';
    }),
  );
}

/** Each invocation writes its own slot. What it reads of the others is their old contents. */
function inSlots(
  sites: readonly Site[],
  slot: number,
  values: Values,
  declare: (form: Partial<BufferMemory>) => BufferMemory,
): Rewriter {
  const { name, stride } = declare({ access: 'inout', slot });
  const writes = sites.filter(isWrite);
  let old: string | undefined;
  const positionOf = (site: Site): Word => {
    const { constant } = site.index.minus(values.index.times(Polynomial.of(slot)));
    if (constant !== undefined) return u32(constant >>> 0);
    return wordOf(site.access.index).sub(builtinWord('index').mul(slot));
  };
  const loadFrom = (memory: string, { type, access }: Site, index: Word): Value =>
    define(type, { kind: 'load', memory, index: index.operand(), offset: access.offset });
  return {
    write: (site) => storeValue(name, positionOf(site), wordOf(site.args[0]), site.access.offset),
    load(site) {
      if (ownSlot([writes[0], site], values) === slot)
        return loadFrom(name, site, positionOf(site));
      old ??= declare({ access: 'input' }).name;
      const earlier = loadFrom(old, site, wordOf(site.access.index));
      if (!writes.some((write) => canSee(site, write))) return earlier;
      const lanes = Array.from({ length: wordsOf(site.type) }, (_, lane) => {
        const word = site.access.offset + lane;
        const position = positionOf(site).add(Math.floor(word / stride));
        const own = loadWord(name, position, word % stride).bitcast(scalarOf(site.type) as 'u32');
        return select(position.lt(slot), own, earlier.lanes()[lane] as Word);
      });
      return construct(site.type, lanes);
    },
  };
}
