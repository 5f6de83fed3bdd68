/**
 * Thread coarsening for a kernel with slots of one or two words: one invocation does the work of as
 * many as fill four words, so that their slots, and what they read at their own index, move whole.
 */
import { bool, construct, u32, u32x4 } from '../builder/constructors.ts';
import { variable, when } from '../builder/control.ts';
import { invocationIndex } from '../builder/invocation.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, select, Value } from '../builder/value.ts';
import { wordConstant } from '../ids.ts';
import {
  isConstant,
  memoryNamed,
  type Access,
  type Kernel,
  type Memory,
  type Reference,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { lanesOf, scalarOf } from '../types.ts';
import {
  accessedType,
  accessOf,
  definedReference,
  isLoop,
  renameIn,
  routinesIn,
  statementsIn,
} from '../walk.ts';
import { addWithoutExits } from './exits.ts';
import { slotWordsOf } from './own-slots.ts';
import { countedLoop, rewriteInto, traceBeside, type Rule } from './rewrite.ts';
import { simplify } from './simplify.ts';

const VECTOR_WORDS = 4;
/** Each early `return` nests the rest of a round one level deeper. */
const MOST_RETURNS = 8;

type Word = Value<'u32'>;
/** By the name of their buffer. */
type Words = ReadonlyMap<string, readonly Word[]>;

/** How a kernel can be coarsened, with what a back end needs to choose whether and how. */
export interface Coarsening {
  /** How many invocations one will stand for. */
  readonly factor: number;
  /** With those of its routines. */
  readonly statements: number;
  readonly hasLoops: boolean;
  /** Whether it loads anything that will not move in whole vectors. */
  readonly hasGathers: boolean;
}

const isIndex = (statement: Statement): statement is StatementOf<'let'> =>
  statement.kind === 'let' &&
  statement.expression.kind === 'builtin' &&
  statement.expression.builtin === 'index';

const indicesIn = ({ body }: Kernel): Reference[] =>
  statementsIn(body)
    .filter(isIndex)
    .map(({ result }) => result);

/** Gives, for an access that stays in an invocation's own `words`, the first of those that it covers. */
function ownWordFinder(
  kernel: Kernel,
  indices: readonly Reference[],
  words: number,
): (statement: Statement) => number | undefined {
  return (statement) => {
    const access = accessOf(statement);
    if (!access) return undefined;
    const { index, offset } = access;
    const memory = memoryNamed(kernel, access.memory);
    const isOwn = isConstant(index)
      ? 'slot' in memory && slotWordsOf(memory) === words
      : indices.some(({ id }) => id === index.id) && isInput(memory) && memory.stride === words;
    const first = (isConstant(index) ? index.bits[0] * memory.stride : 0) + offset;
    return isOwn && first + lanesOf(accessedType(statement)) <= words ? first : undefined;
  };
}

const isOutput = (memory: Memory): boolean =>
  memory.space === 'buffer' && memory.access === 'output';
const isInput = (memory: Memory): boolean => memory.space === 'buffer' && memory.access === 'input';

/** It is possible if the kernel writes nothing but fixed words of slots that have this many `words`. */
export function coarseningOf(kernel: Kernel, words: number): Coarsening | undefined {
  if (kernel.workgroupSize || (words !== 1 && words !== 2)) return undefined;
  const own = statementsIn(kernel.body);
  const ownWordOf = ownWordFinder(kernel, indicesIn(kernel), words);
  const others = own.filter((each) => accessOf(each) && ownWordOf(each) === undefined);
  if (others.some((each) => !isInput(memoryNamed(kernel, accessOf(each)!.memory))))
    return undefined;
  if (own.filter(({ kind }) => kind === 'return').length > MOST_RETURNS) return undefined;
  const all = [...own, ...routinesIn(kernel.body).flatMap(({ body }) => statementsIn(body))];
  return {
    factor: VECTOR_WORDS / words,
    statements: all.length,
    hasLoops: all.some(isLoop),
    hasGathers: others.length > 0,
  };
}

/**
 * Invocation `i` runs those from `factor * i` on, in a loop or `unrolled`, and its slots are theirs
 * together. `count` keeps its value. The caller must drop what those past the count write.
 */
export function coarsen(kernel: Kernel, coarsening: Coarsening, form: 'loop' | 'unrolled'): Kernel {
  const { factor } = coarsening;
  const words = VECTOR_WORDS / factor;
  const ownWordOf = ownWordFinder(kernel, indicesIn(kernel), words);
  const held = new Set(
    statementsIn(kernel.body).flatMap((each) =>
      ownWordOf(each) === undefined ? [] : accessOf(each)!.memory,
    ),
  );
  const trace = traceBeside(kernel.name, kernel.body);
  const body = trace.block(() => {
    const first = invocationIndex().mul(factor).named('first');
    const placeOf = (memory: Memory): Access => {
      const index = isInput(memory) ? first.operand() : wordConstant(0);
      return { memory: memory.name, index, offset: 0 };
    };
    const memories = kernel.memories.filter(({ name }) => held.has(name));
    const before = memories.map((memory): [string, Value<'u32x4'>] => [
      memory.name,
      isOutput(memory) ? u32x4(0) : define('u32x4', { kind: 'load', ...placeOf(memory) }),
    ]);
    const addRounds = form === 'loop' ? addLoop : addUnrolled;
    const after = addRounds(new Map(before), factor, (lane, own) =>
      addRound(kernel, coarsening, first.add(lane), own),
    );
    for (const memory of memories.filter((each) => !isInput(each)))
      trace.add({ kind: 'store', ...placeOf(memory), value: after.get(memory.name)!.operand() });
  });
  const memories = kernel.memories.map((memory) =>
    'slot' in memory && slotWordsOf(memory) === words
      ? { ...memory, slot: memory.slot * factor }
      : memory,
  );
  return simplify({ ...kernel, memories, body });
}

type Vectors = ReadonlyMap<string, Value<'u32x4'>>;
/** Adds one invocation's work. It takes its own words as they were, and gives them as they become. */
type AddRound = (lane: Word, own: Words) => Words;

const mapValues = <A, B>(
  map: ReadonlyMap<string, A>,
  change: (value: A, name: string) => B,
): Map<string, B> => new Map([...map].map(([name, value]) => [name, change(value, name)]));

function addUnrolled(vectors: Vectors, factor: number, round: AddRound): Vectors {
  const words = VECTOR_WORDS / factor;
  const lanes = mapValues(vectors, (vector) => vector.lanes());
  const results = Array.from({ length: factor }, (_, lane) =>
    round(
      u32(lane),
      mapValues(lanes, (all) => all.slice(lane * words, (lane + 1) * words)),
    ),
  );
  return mapValues(vectors, (_, name) =>
    construct(
      'u32x4',
      results.flatMap((result) => result.get(name)!),
    ),
  );
}

/** Each round takes the first words of a vector and shifts its own in, which spares indexing it. */
function addLoop(vectors: Vectors, factor: number, round: AddRound): Vectors {
  const words = VECTOR_WORDS / factor;
  const queues = mapValues(vectors, (vector, name) => variable(vector, `${name}_own`));
  const addBody = (lane: Word): void => {
    const lanes = mapValues(queues, (queue) => queue.get().lanes());
    const result = round(
      lane,
      mapValues(lanes, (all) => all.slice(0, words)),
    );
    for (const [name, queue] of queues) {
      const args = [queue.get(), ...result.get(name)!].map((value) => value.operand());
      const shifted = [0, 1, 2, 3].map((word) => word + words);
      queue.set(define('u32x4', { kind: 'shuffle', args, lanes: shifted }));
    }
  };
  countedLoop(u32(0), u32(factor), addBody, { name: 'lane' });
  return mapValues(queues, (queue) => queue.get());
}

function addRound(
  kernel: Kernel,
  { factor, hasLoops }: Coarsening,
  index: Word,
  own: Words,
): Words {
  const trace = currentTrace();
  const defined = statementsIn(kernel.body).flatMap((each) => definedReference(each) ?? []);
  const body = renameIn(
    kernel.body,
    new Map(defined.map(({ id, type }) => [id, trace.reference(type)])),
  );
  const slots = new Map(
    [...own]
      .filter(([name]) => !isInput(memoryNamed(kernel, name)))
      .map(([name, words]) => [
        name,
        words.map((word) =>
          variable(isOutput(memoryNamed(kernel, name)) ? u32(0) : word, `${name}_word`),
        ),
      ]),
  );
  const ownWordOf = ownWordFinder(kernel, [index.operand() as Reference], VECTOR_WORDS / factor);
  const written = new Set<string>();

  /** A slot may reach past its buffer's end, where a word reads as zero whatever was written to it. */
  function read(name: string, word: number): Word {
    const memory = memoryNamed(kernel, name);
    if (!('slot' in memory)) return own.get(name)![word];
    const value = slots.get(name)![word].get();
    if (!hasLoops && !written.has(name)) return value;
    const element = index.mul(memory.slot).add(Math.floor(word / memory.stride));
    return select(element.lt(define('u32', { kind: 'length', memory: name })), value, 0);
  }

  const rule: Rule = (statement) => {
    const first = ownWordOf(statement);
    if (statement.kind === 'store') {
      const words = new Value<'u32x2'>(statement.value).bitcast('u32').lanes();
      words.forEach((word, lane) => slots.get(statement.memory)![first! + lane].set(word));
      written.add(statement.memory);
      return 'replaced';
    }
    if (statement.kind !== 'let') return undefined;
    const { expression, result } = statement;
    if (expression.kind === 'builtin' && expression.builtin === 'index') return index;
    if (expression.kind !== 'load' || first === undefined) return undefined;
    const lanes = Array.from({ length: lanesOf(result.type) }, (_, lane) =>
      read(expression.memory, first + lane).bitcast(scalarOf(result.type) as 'u32'),
    );
    return construct(result.type, lanes);
  };
  const work = trace.block(() => rewriteInto(trace, body, rule));
  const addWork = (): void => {
    const hasReturned = variable(bool(false), 'hasReturned');
    addWithoutExits(work, { raise: () => hasReturned.set(true), isDown: () => hasReturned.not() });
  };
  // What an invocation past the count computes is dropped, but its loops might never end.
  if (hasLoops) when(index.lt(define('u32', { kind: 'builtin', builtin: 'count' })), addWork);
  else addWork();
  return mapValues(own, (words, name) => slots.get(name)?.map((word) => word.get()) ?? words);
}
