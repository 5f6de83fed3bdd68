import {
  collective,
  disposeBuffers,
  type CountOnDevice,
  type DeviceBuffer,
  type Engine,
  type Operation,
} from '@isobit/engine';
import {
  breakLoop,
  inout,
  input,
  kernel,
  output,
  range,
  select,
  u32,
  variable,
  variants,
  when,
  type Readable,
  type Value,
} from '@isobit/ir';
import { scan } from '@isobit/primitives';
import { NONE } from './edge-order.ts';

/** The components so far. They are numbered densely anew each round, so their tables keep shrinking. */
export interface Components {
  /** By node. */
  readonly componentOf: DeviceBuffer<'u32'>;
  /** Their number is the last word of its buffer. */
  readonly count: CountOnDevice;
}

/** For each component, the one across its cheapest edge, or itself if it has no edge. */
export type Choices = DeviceBuffer<'u32'>;

export interface Merge {
  /** What each component is now called. */
  readonly renamed: DeviceBuffer<'u32'>;
  readonly count: CountOnDevice;
}

/** Marks a pointer that is known to lead straight to a root. */
const ROOT = 0x80000000;
/** Pointers followed per pass, so that a chain of any length takes a few bounded passes. */
const HOPS = 64;

/** How many passes that only double a pointer's reach come before those of many hops. */
export const pointerJumping: Operation<{ readonly doublings: number }> = {
  name: 'pointer jumping',
  strategies: [
    // These flatten most trees on the CPU, in loops short enough for many cache misses to overlap.
    { name: 'doubling first', needs: ['tasks'], run: { doublings: 3 } },
    { name: 'hops', needs: [], run: { doublings: 0 } },
  ],
};

export const lastOf = (words: Readable<'u32'>): Value<'u32'> => words.at(words.length.sub(1));

const numberNodes = variants(() =>
  kernel('forestNumberNodes', { componentOf: output(u32) }, (_, node) => ({ componentOf: node })),
);

/**
 * Keys never tie, so the only cycles are pairs that chose each other. The lower of a pair is its
 * root. Every other component points two steps on.
 */
const hook = variants(() =>
  kernel(
    'forestHook',
    { count: input(u32), choices: input(u32), parents: output(u32), isRoot: output(u32) },
    ({ count, choices }, component) => {
      const across = choices.at(component).named('across');
      const beyond = choices.at(across).named('beyond');
      const parent = select(beyond.eq(component), component.min(across).or(ROOT), beyond);
      return {
        parents: parent,
        isRoot: u32(parent.eq(component.or(ROOT)).and(component.lt(lastOf(count)))),
      };
    },
  ),
);

const double = variants(() =>
  kernel(
    'forestDouble',
    { parents: input(u32), flattened: output(u32) },
    ({ parents }, component) => {
      const pointer = parents.at(component).named('pointer');
      return { flattened: select(pointer.ge(ROOT), pointer, parents.at(pointer)) };
    },
  ),
);

function ancestorOf(parents: Readable<'u32'>, component: Value<'u32'>): Value<'u32'> {
  const pointer = variable(parents.at(component), 'pointer');
  when(pointer.lt(ROOT), () =>
    range(1, HOPS, () => {
      pointer.set(parents.at(pointer));
      when(pointer.ge(ROOT), breakLoop);
    }),
  );
  return pointer.get();
}

const flatten = variants(() =>
  kernel(
    'forestFlatten',
    { parents: input(u32), flattened: output(u32) },
    ({ parents }, component) => ({ flattened: ancestorOf(parents, component) }),
  ),
);

const renameComponents = variants(() =>
  kernel(
    'forestRenameComponents',
    { parents: input(u32), rootsSoFar: input(u32), renamed: output(u32) },
    ({ parents, rootsSoFar }, component) => ({
      renamed: rootsSoFar.at(ancestorOf(parents, component).and(~ROOT)).sub(1),
    }),
  ),
);

const renameEach = variants(() =>
  kernel('forestRename', { renamed: input(u32), names: inout(u32) }, ({ renamed, names }) => ({
    names: renamed.at(names.get()),
  })),
);

const findSmallestNodes = variants(() =>
  kernel(
    'forestFindSmallestNodes',
    { componentOf: input(u32), smallest: collective(u32, 'min') },
    ({ componentOf, smallest }, node) => {
      const component = componentOf.at(node).named('component');
      // One component usually holds most nodes, and few of those need compete.
      when(node.eq(0).or(componentOf.at(node.sub(1)).ne(component)), () =>
        smallest.emit(component, node),
      );
    },
  ),
);

/** Each node as a component of its own. */
export function singleNodes(engine: Engine, nodeCount: number): DeviceBuffer<'u32'> {
  return engine.run(numberNodes(), nodeCount, {}).componentOf;
}

export function countOnDevice(engine: Engine, count: number): CountOnDevice {
  return { buffer: engine.allocate(u32, 1, count), max: count };
}

/** Joins each component to the one that it chose. */
export function merge(engine: Engine, count: CountOnDevice, choices: Choices): Merge {
  return engine.scope(() => {
    const hooked = engine.run(hook(), count.max, { count: count.buffer, choices });
    const rootsSoFar = scan(engine, hooked.isRoot);
    let { parents, isRoot: spare } = hooked;
    const doubledReach = 2 << engine.choose(pointerJumping).doublings;
    // Renaming follows the last pointers itself.
    for (let reach = 2; reach * HOPS < count.max; reach *= reach < doubledReach ? 2 : HOPS) {
      engine.run(reach < doubledReach ? double() : flatten(), count, { parents, flattened: spare });
      [parents, spare] = [spare, parents];
    }
    engine.run(renameComponents(), count, { parents, rootsSoFar, renamed: spare });
    return { renamed: spare, count: { buffer: rootsSoFar, index: count.max - 1, max: count.max } };
  });
}

/** In place. */
export function rename(
  engine: Engine,
  names: DeviceBuffer<'u32'>,
  renamed: DeviceBuffer<'u32'>,
): void {
  engine.run(renameEach(), names.length, { renamed, names });
}

/** Renames each of `count` components after its smallest node. */
export function labelBySmallestNode(
  engine: Engine,
  componentOf: DeviceBuffer<'u32'>,
  count: number,
): void {
  const smallest = engine.allocate(u32, count, NONE);
  engine.run(findSmallestNodes(), componentOf.length, { componentOf, smallest });
  rename(engine, componentOf, smallest);
  disposeBuffers(smallest);
}
