/** Runs on the host what barrier fission left of a kernel: the control flow between its passes. */
import { Invocation, type Surroundings, type Words } from '../interpreter/invocation.ts';
import { runTogether } from '../interpreter/together.ts';
import { memoryNamed, type Block, type ExpressionOf, type Statement } from '../nodes.ts';
import { wordsOf } from '../types.ts';
import { mapBlocks, statementsIn } from '../walk.ts';
import type { Passes } from './passes.ts';

export type Request =
  /** Run a phase, with these words after the kernel's uniforms. */
  | { readonly phase: number; readonly given: Words }
  /** Answer with the greatest word of a buffer. */
  | { readonly ballots: string }
  /** Answer with some words of an input. */
  | { readonly input: string; readonly first: number; readonly words: number };

const isLoad = (statement: Statement): boolean =>
  statement.kind === 'let' && statement.expression.kind === 'load';

/** Whether driving needs answers from the device, and whether it reads uniforms. */
export function needsOfDriver({ driver, requests }: Passes): {
  answers: boolean;
  uniforms: boolean;
} {
  const statements = statementsIn(driver.body);
  return {
    answers: requests.some((request) => typeof request === 'string') || statements.some(isLoad),
    uniforms: statements.some((each) => each.kind === 'let' && each.expression.kind === 'uniform'),
  };
}

/** A load must wait for the device too, so it becomes a meeting that remembers what it was. */
function withLoadsAsked(block: Block): Block {
  return block.map((statement) => {
    if (statement.kind !== 'let' || statement.expression.kind !== 'load')
      return mapBlocks(statement, withLoadsAsked);
    return { ...statement, expression: { ...statement.expression, kind: 'vote', args: [] } };
  });
}

export function* drive(
  { driver, requests }: Passes,
  uniforms: Uint32Array,
  lengthOf: (buffer: string) => number,
): Generator<Request, void, Words> {
  const packed = [...uniforms];
  const values = new Map(
    driver.uniforms.map(({ name, type }) => [name, packed.splice(0, wordsOf(type))]),
  );
  const surroundings: Partial<Surroundings> = {
    uniform: (name) => values.get(name)!,
    length: lengthOf,
  };
  const host = new Invocation(surroundings as Surroundings);
  for (const { statement } of runTogether(withLoadsAsked(driver.body), [host])) {
    if (statement.kind !== 'let') continue;
    const asked = statement.expression as ExpressionOf<'vote'> &
      Partial<Omit<ExpressionOf<'load'>, 'kind'>>;
    if (asked.memory !== undefined) {
      const first =
        host.word(asked.index!) * memoryNamed(driver, asked.memory).stride + asked.offset!;
      host.pass(
        statement,
        yield { input: asked.memory, first, words: wordsOf(statement.result.type) },
      );
      continue;
    }
    const [[position], ...given] = asked.args.map((arg) => host.words(arg));
    const request = requests[position];
    if (typeof request === 'number') yield { phase: request, given: given.flat() };
    else host.pass(statement, [Number((yield { ballots: request })[0] !== 0)]);
  }
}
