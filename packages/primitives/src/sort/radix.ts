/** Least significant digit first: count each block's digits, scan the counts, and move the keys. */
import type { Engine } from '@isobit/engine';
import { input, storage, u32, uniform, type Handles, type TypedKernel } from '@isobit/ir';
import type { Word } from '../ordering.ts';
import { scan } from '../scan.ts';
import { rankIn, type Payload, type KeyOrder, type Sorted, type Sorter } from './job.ts';

const digitParameters = {
  shift: uniform(u32),
  digitMask: uniform(u32),
  blockSize: uniform(u32),
  blocks: uniform(u32),
  keys: input(u32),
};

/** Counts and starts lie digit by digit, with the blocks in order within each. */
export const countParameters = { ...digitParameters, counts: storage(u32) };

export const moveParameters = {
  ...digitParameters,
  starts: input(u32),
  values: input(u32),
  movedKeys: storage(u32),
  movedValues: storage(u32),
};

export function digitOf(
  { shift, digitMask }: Handles<typeof digitParameters>,
  order: KeyOrder,
  key: Word,
): Word {
  return rankIn(order, key).shr(shift).and(digitMask).named('digit');
}

/** Puts the key from `source`, and what goes with it, at `place`. */
export function moveKey(
  { values, movedKeys, movedValues }: Handles<typeof moveParameters>,
  payload: Payload,
  { key, source, place }: Record<'key' | 'source' | 'place', Word>,
): void {
  movedKeys.put(place, key);
  if (payload !== 'none') movedValues.put(place, payload === 'words' ? values.at(source) : source);
}

export interface RadixKernels {
  /** Invocations to a block. */
  readonly members: number;
  shape(engine: Engine, length: number): { blockSize: number; digitBits: number };
  count(order: KeyOrder): TypedKernel<typeof countParameters>;
  move(order: KeyOrder, payload: Payload): TypedKernel<typeof moveParameters>;
}

export function radixSorter({ members, shape, count, move }: RadixKernels): Sorter {
  return (engine, { keys, order, mask, payload, values }) => {
    const { blockSize, digitBits } = shape(engine, keys.length);
    const blocks = Math.ceil(keys.length / blockSize);
    const bits = 32 - Math.clz32(mask);
    const passes = Math.max(Math.ceil(bits / digitBits), 1);
    const width = Math.ceil(bits / passes);
    const fresh = (): Sorted => ({
      keys: engine.scratch(u32, keys.length),
      values: engine.scratch(u32, payload === 'none' ? 0 : keys.length),
    });
    const targets = passes > 1 ? [fresh(), fresh()] : [fresh()];

    let source: Sorted = { keys, values };
    for (let pass = 0; pass < passes; pass++) {
      const [target, shift] = [targets[pass % 2], pass * width];
      const digitMask = (mask >>> shift) & ((1 << width) - 1);
      const digits = { shift, digitMask, blockSize, blocks, keys: source.keys };
      const carried = pass > 0 && payload === 'positions' ? 'words' : payload;
      engine.scope(() => {
        const counts = engine.scratch(u32, (digitMask + 1) * blocks);
        engine.run(count(order), blocks * members, { ...digits, counts });
        engine.run(move(order, carried), blocks * members, {
          ...digits,
          starts: scan(engine, counts, { exclusive: true }),
          values: source.values,
          movedKeys: target.keys,
          movedValues: target.values,
        });
      });
      source = target;
    }
    return source;
  };
}
