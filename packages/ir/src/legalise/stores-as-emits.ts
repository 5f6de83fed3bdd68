/** Turns a buffer's stores and atomics into emits, which every back end can run. */
import { canMeet, canSee, wordKeys, type Site, type Span } from '../analysis/sites.ts';
import { construct, u32 } from '../builder/constructors.ts';
import { variable, when, type Variable } from '../builder/control.ts';
import { localArray } from '../builder/arrays.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, select, Value } from '../builder/value.ts';
import type { BufferMemory, Operand } from '../nodes.ts';
import { countedLoop } from '../passes/rewrite.ts';
import { scalarOf, vectorOf, wordsOf, type NumericType } from '../types.ts';
import { NOWHERE, wordOf, type Word } from './derive.ts';
import { MOST_REMEMBERED, type Part } from './store-plan.ts';

/** Replaces the accesses to one buffer. */
export interface Rewriter {
  load(site: Site): Value;
  /** A store, or an atomic whose result is unused. */
  write(site: Site): void;
  length?(): Value;
  /** Runs wherever the invocation ends. */
  finish?(): void;
}

/** What an invocation has stored, as whole elements of a collective. */
interface Recall {
  store(site: Site, first: number, index: Word, value: Value): void;
  /** `old`, or what was last stored at `index`. */
  load(site: Site, index: Word, old: Value): Value;
  finish?(): void;
}

/** `declare` adds a form of the buffer to the kernel, the first of them under the buffer's name. */
export function byCollectives(
  memory: BufferMemory,
  parts: readonly Part[],
  declare: (form: Partial<BufferMemory>, part?: Part) => BufferMemory,
): Rewriter {
  const trace = currentTrace();
  const { name, stride } = memory;
  const targets = parts.map((part) => {
    const { op, sites, width, emits } = part;
    const type = (
      op === 'store' ? vectorOf(scalarOf(memory.type), width) : sites[0].type
    ) as NumericType;
    return declare({ access: 'collective', type, stride: width, op, emits }, part);
  });
  const stores = parts.findIndex(({ op }) => op === 'store');
  let source = stores < 0 ? undefined : targets[stores];

  const emit = (target: BufferMemory, index: Word, value: Value): void =>
    trace.add({
      kind: 'emit',
      at: parts[targets.indexOf(target)].sites[0].statement.at,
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
    load(site) {
      const from = (source ??= declare({
        access: 'input',
        type: scalarOf(memory.type),
        stride: 1,
      }));
      const { index, offset } = site.access;
      const isRecalled = recall && parts[stores].sites.some((store) => canSee(site, store));
      const words = Array.from({ length: wordsOf(site.type) }, (_, lane) => offset + lane);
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
    write(site) {
      const position = parts.findIndex(({ sites }) => sites.includes(site));
      const target = targets[position];
      const lanes = wordOf(site.args[0]).bitcast(scalarOf(target.type)).lanes();
      for (let first = 0; first < lanes.length; first += target.stride) {
        const element = elementFor(target, site.access.index, site.access.offset + first);
        const part = construct(target.type, lanes.slice(first, first + target.stride));
        if (position === stores) recall!.store(site, first, element, part);
        else emit(target, element, part);
      }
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
    for (let first = 0; first < wordsOf(site.type); first += width) {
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

function inLog(part: Part, type: NumericType, emit: Emit): Recall {
  const emits = Math.min(part.emits, MOST_REMEMBERED);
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
