/** Turns `print` and `assert` into appends to two logs, whose order the later stages make the defined one. */
import { bool, u32 } from '../builder/constructors.ts';
import { variable, when } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, Value } from '../builder/value.ts';
import { zeroConstant } from '../ids.ts';
import { hasMessages, MESSAGE_WORDS } from '../messages.ts';
import type { ExpressionOf, Kernel, Message, Reference, Routine } from '../nodes.ts';
import { addWithoutExits } from '../passes/exits.ts';
import { definedReference, renameIn, statementsIn } from '../walk.ts';
import {
  addReplaced,
  alias,
  declareBuffer,
  derive,
  laneWords,
  lengthOf,
  storeValue,
  type Replacer,
} from './derive.ts';

/** A message's number, its invocation, and its values. */
export const LOG_RECORD_WORDS = 2 + MESSAGE_WORDS;

/** A log's buffers: one word that counts its messages, and the first of them. No parameter is named so. */
export const logNames = (kind: Message['kind']): { count: string; records: string } => ({
  count: `${kind} count`,
  records: `${kind} records`,
});

/** One more uniform, which is the number of the kernel's first message. */
const FIRST = 'first message';

/** `messages` are the kernel's own, in the order in which they are numbered. */
export function withLogs(source: Kernel, messages: readonly Routine[]): Kernel {
  const replace: Replacer = (statement) => {
    if (statement.kind !== 'let' || statement.expression.kind !== 'call') return undefined;
    const call = statement.expression;
    if (call.routine.message) return append(call, messages.indexOf(call.routine));
    return hasMessages(call) ? expandCall(call, replace) : undefined;
  };
  // An expanded function has not promised what the kernel has, and the logs need their order.
  return derive({ ...source, normalFloats: false, anyOrder: false }, () => {
    const trace = currentTrace();
    trace.uniforms.push({ name: FIRST, type: 'u32' });
    for (const kind of new Set(messages.map(({ message }) => message!.kind))) {
      const { count, records } = logNames(kind);
      trace.memories.push({
        space: 'buffer',
        access: 'storage',
        name: count,
        type: 'u32',
        stride: 1,
        atomic: true,
      });
      declareBuffer(records, { access: 'storage' }, 'u32', LOG_RECORD_WORDS);
    }
    addReplaced(source.body, replace);
  });
}

function append({ routine, args }: ExpressionOf<'call'>, number: number): Value {
  const { count, records } = logNames(routine.message!.kind);
  const [index, one] = [u32(0).operand(), u32(1).operand()];
  const place = define(
    'u32',
    { kind: 'atomic', op: 'add', memory: count, index, offset: 0, args: [one] },
    routine.message!.at,
  );
  when(place.lt(lengthOf(records)), () => {
    const words = [
      define('u32', { kind: 'uniform', uniform: FIRST }).add(number),
      define('u32', { kind: 'builtin', builtin: 'index' }),
      ...args.flatMap((arg) => laneWords(new Value(arg))),
    ];
    words.forEach((word, offset) => storeValue(records, place, word, offset));
  });
  return u32(0);
}

/** A function cannot reach memory, so one that has messages is written out at each call. */
export function expandCall({ routine, args }: ExpressionOf<'call'>, replace: Replacer): Value {
  const trace = currentTrace();
  const own = [
    ...routine.parameters,
    ...statementsIn(routine.body).flatMap((each) => definedReference(each) ?? []),
  ];
  const names = new Map<number, Reference>(own.map(({ id, type }) => [id, trace.reference(type)]));
  routine.parameters.forEach(({ id }, k) => alias(names.get(id)!, new Value(args[k])));
  const [result, isRunning] = [
    variable(new Value(zeroConstant(routine.result))),
    variable(bool(true)),
  ];
  const body = trace.block(() =>
    addWithoutExits(renameIn(routine.body, names), {
      raise(jump) {
        if (jump.kind === 'return') result.set(new Value(jump.value!));
        isRunning.set(false);
      },
      isDown: () => isRunning.get(),
    }),
  );
  addReplaced(body, replace);
  return result.get();
}
