import { disposeBuffers, type CountOnDevice, type DeviceBuffer, type Engine } from '@isobit/engine';
import {
  breakLoop,
  collective,
  inout,
  input,
  kernel,
  output,
  range,
  select,
  storage,
  u32,
  u32x2,
  variable,
  variants,
  when,
} from '@isobit/ir';
import { scan } from '@isobit/primitives';
import { NONE } from './edge-order.ts';
import type { Choices } from './live-edges.ts';

/** The components so far. They are numbered densely anew each round, so their tables keep shrinking. */
export interface Components {
  /** By node. */
  readonly componentOf: DeviceBuffer<'u32'>;
  /** Their number, and in the buffer's second word their number before the last merge. */
  readonly count: CountOnDevice;
  /** What each component from before the last merge is now called. */
  readonly renamed: DeviceBuffer<'u32'>;
}

/** Marks a pointer that is known to lead straight to a root. */
const ROOT = 0x80000000;
/** Pointers followed per pass, so that a chain of any length takes a few bounded passes. */
const HOPS = 16;

const numberNodes = variants(() =>
  kernel('forestNumberNodes', { componentOf: output(u32) }, (_, node) => ({ componentOf: node })),
);

/** Keys never tie, so the only cycles are pairs that chose the same edge. The lower of a pair is its root. */
const hook = variants((hasStores: boolean) =>
  kernel(
    'forestHook',
    {
      choices: input(u32),
      parents: output(u32),
      chosen: hasStores ? storage(u32) : collective(u32, 'store'),
    },
    ({ choices, chosen }, component) => {
      const edge = choices.at(component.mul(2)).named('edge');
      const across = choices.at(component.mul(2).add(1)).named('across');
      const isMutual = choices.at(across.mul(2)).eq(edge);
      const isRoot = edge
        .eq(NONE)
        .or(isMutual.and(component.lt(across)))
        .named('isRoot');
      // Both of a pair may store the same flag. With no edge, the index is out of range.
      if ('put' in chosen) chosen.put(edge, 1);
      else chosen.emit(select(isRoot, NONE, edge), 1);
      return { parents: select(isRoot, component.or(ROOT), across) };
    },
  ),
);

const flatten = variants(() =>
  kernel(
    'forestFlatten',
    { parents: input(u32), flattened: output(u32) },
    ({ parents }, component) => {
      const pointer = variable(parents.at(component), 'pointer');
      range(1, HOPS, () => {
        when(pointer.ge(ROOT), breakLoop);
        pointer.set(parents.at(pointer));
      });
      return { flattened: pointer };
    },
  ),
);

const flagRoots = variants(() =>
  kernel(
    'forestFlagRoots',
    { count: input(u32), parents: input(u32), isRoot: output(u32) },
    ({ count, parents }, component) => ({
      isRoot: u32(component.lt(count.at(0)).and(parents.at(component).eq(component.or(ROOT)))),
    }),
  ),
);

const renameComponents = variants(() =>
  kernel(
    'forestRenameComponents',
    { parents: input(u32), rootsSoFar: input(u32), renamed: output(u32) },
    ({ parents, rootsSoFar }, component) => ({
      renamed: rootsSoFar.at(parents.at(component).and(~ROOT)).sub(1),
    }),
  ),
);

const renameNodes = variants(() =>
  kernel(
    'forestRenameNodes',
    { renamed: input(u32), componentOf: inout(u32) },
    ({ renamed, componentOf }) => ({
      componentOf: renamed.at(componentOf.get()),
    }),
  ),
);

const recount = variants(() =>
  kernel(
    'forestRecount',
    { rootsSoFar: input(u32), count: inout(u32x2) },
    ({ rootsSoFar, count }) => ({
      count: u32x2(rootsSoFar.at(rootsSoFar.length.sub(1)), count.get().x),
    }),
  ),
);

const findSmallestNodes = variants(() =>
  kernel(
    'forestFindSmallestNodes',
    { componentOf: input(u32), smallest: collective(u32, 'min') },
    ({ componentOf, smallest }, node) => smallest.emit(componentOf.at(node), node),
  ),
);

export function singleNodes(engine: Engine, nodeCount: number): Components {
  return engine.scope(() => ({
    ...engine.run(numberNodes(), nodeCount, {}),
    count: { buffer: engine.allocate(u32, 2, nodeCount), max: nodeCount },
    renamed: engine.scratch(u32, nodeCount),
  }));
}

/** Joins each component to the one across its choice, flags those edges, and disposes of `choices`. */
export function merge(
  engine: Engine,
  { componentOf, count, renamed }: Components,
  choices: Choices,
  chosen: DeviceBuffer<'u32'>,
): void {
  engine.scope(() => {
    let [parents, spare] = [engine.scratch(u32, count.max), engine.scratch(u32, count.max)];
    engine.run(hook(engine.info.features.includes('stores')), count, {
      choices: choices.as(u32),
      parents,
      chosen,
    });
    choices.dispose();
    const { isRoot } = engine.run(flagRoots(), count.max, { count: count.buffer, parents });
    const rootsSoFar = scan(engine, isRoot);
    for (let reach = 1; reach < count.max; reach *= HOPS) {
      engine.run(flatten(), count, { parents, flattened: spare });
      [parents, spare] = [spare, parents];
    }
    engine.run(renameComponents(), count, { parents, rootsSoFar, renamed });
    engine.run(renameNodes(), componentOf.length, { renamed, componentOf });
    engine.run(recount(), 1, { rootsSoFar, count: count.buffer.as(u32x2) });
  });
}

/** Renames each component after its smallest node, and gives the buffer that then labels the nodes. */
export function labelBySmallestNode(
  engine: Engine,
  { componentOf, count }: Components,
): DeviceBuffer<'u32'> {
  const smallest = engine.allocate(u32, count.max, NONE);
  engine.run(findSmallestNodes(), componentOf.length, { componentOf, smallest });
  engine.run(renameNodes(), componentOf.length, { renamed: smallest, componentOf });
  disposeBuffers(smallest);
  return componentOf;
}
