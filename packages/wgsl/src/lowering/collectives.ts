/** Turns a buffer's stores and atomics into emits, which every back end can run. */
import {
  construct,
  countedLoop,
  currentTrace,
  define,
  lanesOf,
  localArray,
  scalarOf,
  select,
  u32,
  Value,
  variable,
  vectorOf,
  when,
  type BufferMemory,
  type NumericType,
  type Operand,
  type Variable,
} from '@isobit/ir';
import { canSee, type Part } from '../analysis/plan.ts';
import { canMeet, wordKeys, type Site, type Span } from '../analysis/sites.ts';
import type { Word } from '../builtins/table.ts';
import type { Rewriter } from './rewriter.ts';

const NOWHERE = 0xffffffff;

/** What an invocation has stored, as whole elements of a collective. */
interface Recall {
  store(site: Site, first: number, index: Word, value: Value): void;
  /** `old`, or what was last stored at `index`. */
  load(site: Site, index: Word, old: Value): Value;
  finish?(): void;
}

export function byCollectives(memory: BufferMemory, parts: readonly Part[]): Rewriter {
  const trace = currentTrace();
  const { name, stride, mixed, shape, declared } = memory;
  const declare = (type: NumericType, details: object, isFirst: boolean): BufferMemory => {
    const names = isFirst ? { name } : { name: trace.freeName(name), partOf: name };
    const part = { space: 'buffer', type, stride: lanesOf(type), mixed, shape, declared, ...names };
    trace.memories.push({ ...part, ...details } as BufferMemory);
    return trace.memories.at(-1) as BufferMemory;
  };
  const targets = parts.map(({ op, sites, width, emits }, k) => {
    const type = op === 'store' ? vectorOf(scalarOf(memory.type), width) : sites[0].type;
    return declare(type as NumericType, { access: 'collective', op, emits }, k === 0);
  });
  const stores = parts.findIndex(({ op }) => op === 'store');
  let source = stores < 0 ? undefined : targets[stores];

  const emit = (target: BufferMemory, index: Word, value: Value): void =>
    trace.add({
      kind: 'emit',
      at: parts[targets.indexOf(target)].sites.find(({ loops }) => loops.length > 0)?.statement.at,
      memory: target.name,
      index: index.operand(),
      value: value.operand(),
    });
  const length = (): Word =>
    define('u32', { kind: 'length', memory: name }).div(stride / targets[0].stride);
  /** The element of `target` that holds a word of the buffer's own element. */
  const elementFor = (target: BufferMemory, index: Operand, word: number): Word => {
    const [own, scale] = [new Value<'u32'>(index), stride / target.stride];
    const element = own.mul(scale).add(Math.floor(word / target.stride));
    return select(own.lt(length()), element, NOWHERE);
  };
  const recall =
    source &&
    { variables: inVariables, log: inLog, none: unremembered }[parts[stores].recall ?? 'none'](
      parts[stores],
      source.type,
      (index, value) => emit(targets[stores], index, value),
    );

  return {
    length,
    finish: () => recall?.finish?.(),
    load(site, index) {
      const from = (source ??= declare(scalarOf(memory.type), { access: 'input' }, false));
      const { offset } = site.access;
      const isRecalled = recall && parts[stores].sites.some((store) => canSee(site, store));
      const words = Array.from({ length: lanesOf(site.type) }, (_, lane) => offset + lane);
      const elements = new Map<number, Value>();
      const lanes = words.map((word) => {
        const first = word - (word % from.stride);
        if (!elements.has(first)) {
          const element = elementFor(from, index, first);
          const access = { memory: from.name, index: element.operand(), offset: 0 };
          const old = define(from.type, { kind: 'load', ...access });
          elements.set(first, isRecalled ? recall.load(site, element, old) : old);
        }
        return (elements.get(first)!.lane(word - first) as Word).bitcast(
          scalarOf(site.type) as 'u32',
        );
      });
      return construct(site.type, lanes);
    },
    write(site, index, [value]) {
      const position = parts.findIndex(({ sites }) => sites.includes(site));
      const target = targets[position];
      const lanes = (value as Word).bitcast(scalarOf(target.type)).lanes();
      for (let first = 0; first < lanes.length; first += target.stride) {
        const element = elementFor(target, index, site.access.offset + first);
        const part = construct(target.type, lanes.slice(first, first + target.stride));
        if (position === stores) recall!.store(site, first, element, part);
        else emit(target, element, part);
      }
      return undefined;
    },
  };
}

type Emit = (index: Word, value: Value) => void;

function unremembered(_part: Part, _type: NumericType, emit: Emit): Recall {
  return {
    store: (_site, _first, index, value) => emit(index, value),
    load: (_site, _index, old) => old,
  };
}

interface Held {
  readonly span: Span;
  readonly index: Variable<'u32'>;
  readonly value: Variable<'u32'>;
}

/** One variable for each place that is written, emitted when the invocation ends. */
function inVariables({ sites, width }: Part, type: NumericType, emit: Emit): Recall {
  const spanOf = (site: Site, first: number): Span => ({
    ...site,
    type,
    access: { ...site.access, offset: site.access.offset + first },
  });
  const held = new Map<string, Held>();
  for (const site of sites) {
    for (let first = 0; first < lanesOf(site.type); first += width) {
      const span = spanOf(site, first);
      const [key] = wordKeys(span);
      if (held.has(key)) continue;
      const value = variable(construct(type as 'u32', [0]), 'pending');
      held.set(key, { span, index: variable(u32(NOWHERE), 'target'), value });
    }
  }
  const rivalsOf = (span: Span): Held[] =>
    [...held.values()].filter((other) => canMeet(span, other.span, true));
  return {
    store(site, first, index, value) {
      const span = spanOf(site, first);
      const [key] = wordKeys(span);
      const own = held.get(key)!;
      // Two places may turn out to be one, and then both must hold its last value.
      for (const other of rivalsOf(span)) {
        if (other !== own)
          other.value.set(select(other.index.eq(index), value as Word, other.value));
      }
      own.index.set(index);
      own.value.set(value as Word);
    },
    load: (site, index, old) =>
      rivalsOf(site).reduce(
        (seen, other) => select(other.index.eq(index).and(index.ne(NOWHERE)), other.value, seen),
        old as Word,
      ),
    finish() {
      for (const { index, value } of held.values()) emit(index, value);
    },
  };
}

function inLog({ emits }: Part, type: NumericType, emit: Emit): Recall {
  const [indices, values] = [localArray(u32, emits, 'targets'), localArray(type, emits, 'written')];
  const count = variable(u32(0), 'writes');
  return {
    store(_site, _first, index, value) {
      emit(index, value);
      indices.put(count, index);
      values.put(count, value as Word);
      count.set(count.add(1));
    },
    load(_site, index, old) {
      const seen = variable(old as Word, 'seen');
      countedLoop(u32(0), select(index.eq(NOWHERE), 0, count.min(emits)), (k) =>
        when(indices.at(k).eq(index), () => seen.set(values.at(k) as Word)),
      );
      return seen.get();
    },
  };
}
