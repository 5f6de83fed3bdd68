/** The sums and maxima of words that lowerings need. They are gathers alone, so any device runs them. */
import { apply, input, kernel, output, select, u32, u32x4, variants, type Value } from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import type { Runner } from '../runner.ts';

type Words = DeviceBuffer<'u32'>;

const QUADS = 4;
const RUN = 4 * QUADS;
const quadsOfRun = Array.from({ length: QUADS }, (_, quad) => quad);

const joinRuns = /* @__PURE__ */ variants((op: 'add' | 'max') =>
  kernel(`${op}Runs`, { words: input(u32), joined: output(u32) }, ({ words }, run) => {
    const join = <T extends 'u32' | 'u32x4'>(a: Value<T>, b: Value<T>): Value<T> => apply(op, a, b);
    const quads = quadsOfRun.map((quad) => words.vectorAt(run.mul(RUN).add(4 * quad), 4));
    return { joined: quads.reduce(join).lanes().reduce(join) };
  }),
);

const scanQuads = /* @__PURE__ */ variants((isCarried: boolean) =>
  kernel(
    'scanQuads',
    { words: input(u32), carries: input(u32), starts: output(u32, { slot: 4 }) },
    ({ words, carries, starts }, quad) => {
      const before = quadsOfRun
        .slice(1)
        .map((back) =>
          select(quad.rem(QUADS).ge(back), words.vectorAt(quad.sub(back).mul(4), 4), 0),
        )
        .reduce((a, b) => a.add(b));
      const start = before
        .lanes()
        .reduce((a, b) => a.add(b), isCarried ? carries.at(quad.div(QUADS)) : u32(0));
      const { x, y, z } = words.vectorAt(quad.mul(4), 4);
      starts.set(u32x4(0, x, x.add(y), x.add(y).add(z)).add(start));
    },
  ),
);

const joinedOnce = (runner: Runner, op: 'add' | 'max', words: Words): Words =>
  runner.run(joinRuns(op), Math.ceil(words.length / RUN), { words }).joined;

/** The exclusive scan of some words, and then their total. */
export function startsOf(runner: Runner, words: Words): Words {
  return runner.scope(() => {
    const isCarried = words.length >= RUN;
    const carries = isCarried ? startsOf(runner, joinedOnce(runner, 'add', words)) : words;
    const starts = runner.scratch(u32, words.length + 1);
    return runner.run(scanQuads(isCarried), Math.ceil(starts.length / 4), {
      words,
      carries,
      starts,
    }).starts;
  });
}

/** For deferred work. There must be at least one word. */
export async function readGreatest(runner: Runner, words: Words): Promise<number> {
  let reading!: Promise<Uint32Array>;
  runner.scope(() => {
    let left = words;
    while (left.length > RUN * RUN) left = joinedOnce(runner, 'max', left);
    reading = left.read();
  });
  return Math.max(...(await reading));
}
