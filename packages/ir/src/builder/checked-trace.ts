import { isUntransformed, UNTRANSFORMED } from '../analysis/marking.ts';
import { firstMistake, type Mistake } from '../analysis/mistakes.ts';
import { KernelError } from '../errors.ts';
import type { Block, Reference } from '../nodes.ts';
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
function traceSettled(name: string, write: Write, language?: Language, sought?: Mistake): Traced {
  for (;;) {
    language?.restart();
    const trace = Object.assign(new AuthorTrace(name), { language, sought });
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
  if (!mistake) return traced;

  try {
    if (mistake.id !== undefined) traceSettled(name, write, language, mistake);
  } catch (error) {
    // A body that keeps state may fail in another way the second time.
    if (error instanceof KernelError && error.message.endsWith(mistake.problem)) throw error;
  }
  throw new KernelError(name, mistake.problem, userLocation());
}
