import { buffersOf } from '@isobit/ir';
import { markSafeArrayAccesses, settleComparisons, versionLoops } from './bounds.ts';
import { copySteps } from './copy.ts';
import { dropUnused, hoistInvariants } from './hoist.ts';
import type { Program } from './program.ts';
import { promoteArrays } from './registers.ts';
import { widenLoops } from './widen.ts';

/** How hard the compiler tries. `wide` uses the lanes even where they do not pay, for tests. */
export type Effort = 'quick' | 'full' | 'wide';

export function optimise(program: Program, effort: Effort): Program {
  if (effort === 'quick') return program;
  const { kernel, ids, arrays, localArrays } = program;
  const inputs = new Set(
    buffersOf(kernel).flatMap(({ access, name }) => (access === 'input' ? name : [])),
  );
  let body = copySteps(program.body, ids, localArrays);
  body = settleComparisons(program, promoteArrays(body, arrays, ids));
  body = hoistInvariants(dropUnused(body), inputs);
  body = widenLoops(program, body, effort === 'wide');
  body = versionLoops(program, markSafeArrayAccesses(program, body));
  return { ...program, body: hoistInvariants(dropUnused(body), inputs) };
}
