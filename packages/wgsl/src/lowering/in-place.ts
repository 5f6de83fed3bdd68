/** The rewriters that leave each access as an access. */
import {
  apply,
  breakLoop,
  construct,
  currentTrace,
  define,
  invocationIndex,
  lanesOf,
  loop,
  scalarOf,
  u32,
  Value,
  variable,
  when,
  type Access,
  type AtomicOp,
  type BufferMemory,
  type Memory,
  type Operand,
} from '@isobit/ir';
import { Polynomial } from '../analysis/polynomial.ts';
import type { Site } from '../analysis/sites.ts';
import type { Word } from '../builtins/table.ts';
import type { Rewriter } from './rewriter.ts';

export function directly(
  memory: Memory,
  indexFor = (_site: Site, index: Operand): Operand => index,
): Rewriter {
  const trace = currentTrace();
  trace.memories.push(memory);
  const accessFor = (site: Site, index: Operand): Access => ({
    memory: memory.name,
    index: indexFor(site, index),
    offset: site.access.offset,
  });
  return {
    load: (site, index) =>
      define(site.type, { kind: 'load', ...accessFor(site, index) }, site.statement.at),
    write(site, index, [value]) {
      const { at } = site.statement;
      trace.add({ kind: 'store', ...accessFor(site, index), value: value.operand(), at });
      return undefined;
    },
  };
}

export function inSlots(memory: BufferMemory, slot: number, invocation: Polynomial): Rewriter {
  return directly({ ...memory, access: 'inout', slot }, (site, index) => {
    const { constant } = site.index.minus(invocation.times(Polynomial.of(slot)));
    if (constant !== undefined) return u32(constant).operand();
    return new Value<'u32'>(index).sub(invocationIndex().mul(slot)).operand();
  });
}

/** The IR's atomic memory has one type and only atomic accesses, so plain members go word by word. */
export function atomically(memory: Memory, sites: readonly Site[]): Rewriter {
  const { name, stride } = memory;
  const ordered = sites.find(({ op }) => op === 'min' || op === 'max');
  const type = (ordered?.type ?? memory.type) as 'u32';
  currentTrace().memories.push({ ...memory, type, atomic: true });

  const onWord = (site: Site, index: Operand, lane: number) => {
    const word = site.access.offset + lane;
    const element = new Value<'u32'>(index).add(Math.floor(word / stride)).operand();
    return (op: AtomicOp, ...values: Value[]): Word => {
      const args = values.map((value) => (value as Word).bitcast(type).operand());
      const access = { memory: name, index: element, offset: word % stride };
      const earlier = define(type, { kind: 'atomic', op, args, ...access }, site.statement.at);
      return earlier.bitcast(scalarOf(site.type) as 'u32');
    };
  };
  return {
    load(site, index) {
      const lane = (_: unknown, k: number): Word => onWord(site, index, k)('load');
      return construct(site.type, Array.from({ length: lanesOf(site.type) }, lane));
    },
    write(site, index, args) {
      const { op } = site;
      if (op === 'store') {
        args[0].lanes().forEach((word, lane) => onWord(site, index, lane)('exchange', word));
        return undefined;
      }
      const update = onWord(site, index, 0);
      if (site.type === type || (op !== 'min' && op !== 'max')) return update(op, ...args);
      const earlier = variable(update('load'), 'earlier');
      loop(() => {
        const expected = earlier.get();
        earlier.set(update('compareExchange', expected, apply(op, expected, args[0])));
        when(earlier.eq(expected), breakLoop);
      });
      return earlier.get();
    },
  };
}
