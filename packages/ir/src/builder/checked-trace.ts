import { isUntransformed, UNTRANSFORMED } from '../analysis/marking.ts';
import { firstMistake, type Mistake } from '../analysis/mistakes.ts';
import { KernelError } from '../errors.ts';
import type { Block, Reference, Statement } from '../nodes.ts';
import type { Type } from '../types.ts';
import { userLocation } from './location.ts';
import { currentTrace, fail, isTracing, Trace, type Language } from './trace.ts';

/** Far more than a driver can compile, and few enough to be reached within a second. */
const MOST_VALUES = 1_000_000;

/** The trace of a body that a person wrote. Those of passes and readers take no checks. */
class AuthorTrace extends Trace {
  /** A function that a pass or a generator calls is no more checked than its caller. */
  override isChecked = !isTracing() || currentTrace().isChecked;
  /** The mistake at which this trace is to stop. */
  sought: Mistake | undefined;
  /** Whether every statement gets the user's line. */
  locates = false;

  override add(statement: Statement): void {
    super.add(this.locates ? { ...statement, at: userLocation() } : statement);
  }

  override reference(type: Type): Reference {
    const reference = super.reference(type);
    if (reference.id === this.sought?.id) fail(this.sought.problem);
    if (reference.id > MOST_VALUES) {
      fail(
        `it has over ${MOST_VALUES} operations. JavaScript's loops are unrolled, and its while takes every kernel value for true. Use range() or loopWhile(), or 'use kernel'`,
      );
    }
    return reference;
  }
}

interface Traced {
  readonly trace: Trace;
  readonly body: Block;
  readonly parameters: readonly Reference[];
}

type Write = (trace: Trace) => readonly Reference[];

/** Marked code may need several attempts, and an error in one that is stale means nothing. */
function traceSettled(
  name: string,
  write: Write,
  language?: Language,
  aim?: Partial<Pick<AuthorTrace, 'sought' | 'locates'>>,
): Traced {
  for (;;) {
    language?.restart();
    const trace = Object.assign(new AuthorTrace(name), { language }, aim);
    try {
      let parameters!: readonly Reference[];
      const body = trace.block(() => void (parameters = write(trace)));
      if (!trace.language?.isStale) return { trace, body, parameters };
    } catch (error) {
      if (!trace.language?.isStale) throw error;
    }
    language = trace.language;
  }
}

const writers = new WeakMap<Block, [name: string, write: Write]>();

/** A body as it would be traced now, with the user's line on every statement. */
export function traceAgain(body: Block): Block | undefined {
  const writer = writers.get(body);
  try {
    return writer && traceSettled(...writer, undefined, { locates: true }).body;
  } catch {
    // A body that keeps state may not run a second time.
    return undefined;
  }
}

/**
 * Traces the body of a kernel or function, and refuses its mistakes. `write` runs `source`, and
 * gives the function's parameters.
 * Reading the stack is slow, so a mistake's line is found by tracing again up to it.
 */
export function traceChecked(
  name: string,
  source: (...args: never[]) => unknown,
  write: Write,
): Traced {
  const text = String(source);
  if (isUntransformed(text))
    throw new KernelError(name, `its body ${UNTRANSFORMED}`, userLocation());
  const traced = traceSettled(name, write);
  const { memories, incidental, language, isChecked } = traced.trace;
  const mistake =
    isChecked && firstMistake({ ...traced, memories, incidental, text: language ? '' : text });
  writers.set(traced.body, [name, write]);
  if (!mistake) return traced;

  try {
    if (mistake.id !== undefined) traceSettled(name, write, language, { sought: mistake });
  } catch (error) {
    // A body that keeps state may fail in another way the second time.
    if (error instanceof KernelError && error.message.endsWith(mistake.problem)) throw error;
  }
  throw new KernelError(name, mistake.problem, userLocation());
}
