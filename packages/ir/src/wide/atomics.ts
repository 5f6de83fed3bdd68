/** Lowers atomics on 64-bit integers, which no target has. */
import { mostEmits } from '../analysis/emits.ts';
import { u32x2 } from '../builder/constructors.ts';
import { when } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, Value } from '../builder/value.ts';
import { addReplaced, derive } from '../legalise/derive.ts';
import { addFlag } from '../maths/float-bits.ts';
import type { Word } from '../maths/lane-wise.ts';
import type {
  AtomicOp,
  CollectiveOp,
  ExpressionOf,
  Kernel,
  Memory,
  Statement,
  StatementOf,
} from '../nodes.ts';
import { isWide } from '../types.ts';
import { accessOf, referencesOf, statementsIn } from '../walk.ts';

type AtomicLet = StatementOf<'let'> & { readonly expression: ExpressionOf<'atomic'> };

const isWideAtomic = (statement: Statement): statement is AtomicLet =>
  statement.kind === 'let' &&
  statement.expression.kind === 'atomic' &&
  isWide(statement.result.type);

const usedIn = ({ body }: Kernel): Set<number> =>
  new Set(
    statementsIn(body)
      .flatMap(referencesOf)
      .map(({ id }) => id),
  );

/** On each word by itself, these come to the same in any order. */
const BY_WORDS: readonly AtomicOp[] = ['add', 'and', 'or', 'xor'];
/** Each takes a record in every invocation, so more are counted first. */
const MOST_EMITS = 16;

/** A buffer that gets one commutative operation, whose results are unused, is a collective. */
export function wideAtomicsAsEmits(source: Kernel): Kernel {
  const used = usedIn(source);
  return source.memories.reduce((kernel, { name, space, type, stride }) => {
    const sites = statementsIn(kernel.body).filter((each) => accessOf(each)?.memory === name);
    if (space !== 'buffer' || stride !== 2 || sites.length === 0 || !sites.every(isWideAtomic))
      return kernel;
    const { op } = sites[0].expression;
    const isAlike = ({ expression, result }: AtomicLet): boolean =>
      expression.op === op &&
      expression.offset === 0 &&
      result.type === type &&
      !used.has(result.id);
    if (![...BY_WORDS, 'min', 'max'].includes(op) || !sites.every(isAlike)) return kernel;
    const { body } = derive(kernel, () =>
      addReplaced(kernel.body, (statement) => {
        if (!isWideAtomic(statement) || statement.expression.memory !== name) return undefined;
        const { index, args } = statement.expression;
        currentTrace().add({ kind: 'emit', memory: name, index, value: args[0], at: statement.at });
        return 'replaced';
      }),
    );
    const most = mostEmits(body, name);
    const emits = most > MOST_EMITS ? Infinity : most;
    if (emits === 0 || (emits === Infinity && BY_WORDS.includes(op))) return kernel;
    const collective: Memory = {
      space,
      access: 'collective',
      name,
      type,
      stride,
      op: op as CollectiveOp,
      emits,
    };
    return {
      ...kernel,
      body,
      memories: kernel.memories.map((each) => (each.name === name ? collective : each)),
    };
  }, source);
}

/** Whether another invocation could tell that an atomic was done one word at a time. */
export function mayTear(kernel: Kernel): boolean {
  const used = usedIn(kernel);
  return statementsIn(kernel.body)
    .filter(isWideAtomic)
    .some(
      ({ expression: { op }, result }) =>
        op !== 'load' && (used.has(result.id) || !BY_WORDS.includes(op)),
    );
}

function byWords({ expression, result, at }: AtomicLet): Value {
  const { op, args, offset } = expression;
  const [value, replacement] = args.map((arg) => new Value<'u64'>(arg));
  const onWord = (word: number, own: AtomicOp, ...operands: Word[]): Word =>
    define(
      'u32',
      {
        ...expression,
        op: own,
        offset: offset + word,
        args: operands.map((each) => each.operand()),
      },
      at,
    );
  const joined = (words: Word[]): Value<'u64'> => u32x2(...words).bitcast(result.type as 'u64');
  const onBoth = (own: AtomicOp, operand?: Value<'u64'>): Value<'u64'> =>
    joined(
      [0, 1].map((word) =>
        onWord(word, own, ...(operand ? [operand.bitcast('u32').lane(word)] : [])),
      ),
    );
  if (op === 'add') {
    const [low, high] = value.bitcast('u32');
    const earlier = onWord(0, op, low);
    return joined([earlier, onWord(1, op, addFlag(high, earlier.add(low).lt(low)))]);
  }
  if (op !== 'min' && op !== 'max' && op !== 'compareExchange') return onBoth(op, value);
  const earlier = onBoth('load');
  const wins =
    op === 'min' ? value.lt(earlier) : op === 'max' ? value.gt(earlier) : value.eq(earlier);
  when(wins, () => void onBoth('exchange', replacement ?? value));
  return earlier;
}

/** Right in the defined order of invocations, and in any order unless `mayTear`. */
export function wideAtomicsAsWords(kernel: Kernel): Kernel {
  const isRetyped = ({ atomic, type }: Memory): boolean => !!atomic && isWide(type);
  if (!kernel.memories.some(isRetyped) && !statementsIn(kernel.body).some(isWideAtomic))
    return kernel;
  const memories = kernel.memories.map((each): Memory =>
    isRetyped(each) ? { ...each, type: 'u32' } : each,
  );
  return derive({ ...kernel, memories }, () =>
    addReplaced(kernel.body, (statement) =>
      isWideAtomic(statement) ? byWords(statement) : undefined,
    ),
  );
}
