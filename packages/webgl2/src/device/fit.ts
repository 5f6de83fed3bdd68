import {
  buffersOf,
  fitTest,
  LEAST_TO_SPECIALISE,
  positionsOf,
  slotWordsOf,
  type DispatchCommand,
  type Kernel,
} from '@isobit/ir';
import { ANY_FIT, type Fit } from '../glsl/pass.ts';

/** Gives, for each dispatch of a kernel, the checks that its sizes make needless. */
export function fitterFor(kernel: Kernel): (command: DispatchCommand) => Fit {
  const [memories, positions] = [buffersOf(kernel), positionsOf(kernel)];
  const tests = memories.map(({ name }) => fitTest(positions, name));
  return ({ count, buffers }) => {
    if (typeof count !== 'number' || count < LEAST_TO_SPECIALISE) return ANY_FIT;
    const words = memories.map(({ stride }, slot) => stride * buffers[slot].length);
    return {
      fitting: memories.flatMap(({ name, access }, slot) =>
        access === 'input' && tests[slot](count, words[slot]) ? name : [],
      ),
      isWhole: memories.every(
        (memory, slot) =>
          !('slot' in memory) || Math.min(count * slotWordsOf(memory), words[slot]) % 4 === 0,
      ),
    };
  };
}
