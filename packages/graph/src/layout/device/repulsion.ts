import {
  collective,
  partitionPoint,
  type DeviceBuffer,
  type Engine,
  type Operation,
} from '@isobit/engine';
import {
  construct,
  f32,
  f32x4,
  kernel,
  loopWhile,
  range,
  storage,
  u32,
  variable,
  variants,
  when,
  workgroupArray,
  type FloatType,
  type Value,
} from '@isobit/ir';
import { pack, spatial, vectorType, type Body, type Dimensions, type Vector } from './space.ts';
import { buildTree, LEAF_BODIES, type Swarm, type Tree } from './tree.ts';
import { bodiesOfLeaf, pushOf, startWalk, treeParameters, type TreeHandles } from './walk.ts';

type Index = Value<'u32'>;
type Field = DeviceBuffer<'f32x4'>;
type Repel = (engine: Engine, tree: Tree, field: Field, dimensions: Dimensions) => void;

const nameOf = (stem: string, dimensions: Dimensions, sized: boolean): string =>
  `${stem}${dimensions}d${sized ? 'Sized' : ''}`;

/** The number of leaves that start before a body. */
function leavesBefore({ leafCount, leafStarts }: TreeHandles, body: Index): Index {
  return partitionPoint(u32(0), leafCount.at(0), (leaf) => leafStarts.at(leaf).lt(body));
}

/** Neighbouring invocations share a leaf, and so take the same branches and read the same cells. */
const repelBodies = variants((dimensions: Dimensions, sized: boolean) =>
  kernel(
    nameOf('repelBodies', dimensions, sized),
    { ...treeParameters, field: collective(f32x4, 'store') },
    (tree, body) => {
      const leaf = leavesBefore(tree, body.add(1)).sub(1).named('leaf');
      const axes = spatial(tree.bodies.at(body), dimensions).lanes();
      const size = sized ? tree.sizes.at(body).named('size') : undefined;
      const sum = variable<FloatType>(construct(vectorType(dimensions), [0]), 'sum');
      const add = (source: Body, contact?: Vector): void =>
        sum.set(sum.add(construct(sum.type, pushOf(source, axes, contact))));

      const walk = startWalk(tree, bodiesOfLeaf(tree, leaf), dimensions, sized);
      loopWhile(walk.goesOn, () =>
        walk.advance(
          (centre) => add(centre, size),
          (from, end) =>
            range(from, end, (other) =>
              add(tree.bodies.at(other), size?.add(tree.sizes.at(other))),
            ),
        ),
      );
      tree.field.emit(tree.order.at(body), pack(sum.get(), 0));
    },
    // Masses are at least 1 and distances from 2^-43 to 2^28, so no push is below 2^-99.
    { normalFloats: !sized },
  ),
);

const TASK_BODIES = 256;
/** Sources that are listed before they are applied. They fit in the first-level cache. */
const LISTED = 512;

/** A task walks once for each leaf, listing the sources, and sweeps the list over eight bodies at a time. */
const repelLeaves = variants((dimensions: Dimensions, sized: boolean) =>
  kernel(
    nameOf('repelLeaves', dimensions, sized),
    { ...treeParameters, field: storage(f32x4) },
    (tree, task) => {
      const sources = workgroupArray(f32x4, LISTED + LEAF_BODIES, 'sources');
      const sourceSizes = sized
        ? workgroupArray(f32, LISTED + LEAF_BODIES, 'sourceSizes')
        : undefined;
      const sums = [...'XYZ'.slice(0, dimensions)].map((axis) =>
        workgroupArray(f32, LEAF_BODIES, `sums${axis}`),
      );
      const listed = variable(u32(0), 'listed');
      const list = (source: Body, size: () => Value<'f32'>): void => {
        sources.put(listed, source);
        sourceSizes?.put(listed, size());
        listed.set(listed.add(1));
      };

      const sweep = (from: Index, offsets: readonly Index[]): void => {
        const quads = offsets.map((offset) => {
          const bodies = [0, 1, 2, 3].map((k) => tree.bodies.at(from.add(offset).add(k)));
          return {
            offset,
            axes: sums.map((_, axis): Vector => f32x4(...bodies.map((body) => body.lane(axis)))),
            size: sized ? tree.sizes.vectorAt(from.add(offset), 4) : undefined,
            totals: sums.map((sum) => variable<FloatType>(sum.vectorAt(offset, 4), 'total')),
          };
        });
        range(0, listed, (place) => {
          const source = sources.at(place).named('source');
          for (const { axes, size, totals } of quads) {
            const push = pushOf(source, axes, size?.add(sourceSizes!.at(place)));
            totals.forEach((total, axis) => total.set(total.add(push[axis])));
          }
        });
        for (const { offset, totals } of quads)
          totals.forEach((total, axis) => sums[axis].put(offset, total.get()));
      };

      const repelLeaf = (leaf: Index): void => {
        const [from, end] = bodiesOfLeaf(tree, leaf);
        const count = end.sub(from).named('count');
        for (const sum of sums) range(0, LEAF_BODIES, (k) => sum.put(k, f32x4(0)), { step: 4 });
        const walk = startWalk(tree, [from, end], dimensions, sized);
        loopWhile(walk.goesOn, () => {
          listed.set(0);
          loopWhile(
            () => walk.goesOn().and(listed.lt(LISTED)),
            () =>
              walk.advance(
                (centre) => list(centre, () => f32(0)),
                (first, last) =>
                  range(first, last, (other) =>
                    list(tree.bodies.at(other), () => tree.sizes.at(other)),
                  ),
              ),
          );
          const eight = (k: Index): void =>
            when(
              k.add(4).lt(count),
              () => sweep(from, [k, k.add(4)]),
              () => sweep(from, [k]),
            );
          range(0, count, eight, { step: 8 });
        });
        range(0, count, (k) => {
          const sum = construct(
            vectorType(dimensions),
            sums.map((axis) => axis.at(k)),
          );
          tree.field.put(tree.order.at(from.add(k)), pack(sum, 0));
        });
      };
      const [first, end] = [task, task.add(1)].map((k) => leavesBefore(tree, k.mul(TASK_BODIES)));
      range(first, end, repelLeaf, { name: 'leaf' });
    },
    { workgroupSize: 1, anyOrder: true },
  ),
);

const byLeaves: Repel = (engine, tree, field, dimensions) =>
  void engine.run(
    repelLeaves(dimensions, tree.sizes.length > 0),
    Math.ceil(field.length / TASK_BODIES),
    { ...tree, field },
  );

const byBodies: Repel = (engine, tree, field, dimensions) =>
  void engine.run(repelBodies(dimensions, tree.sizes.length > 0), field.length, { ...tree, field });

export const repulsion: Operation<Repel> = {
  name: 'repulsion',
  strategies: [
    {
      name: 'leaves',
      needs: ['tasks', 'workgroups', 'stores'],
      limits: { workgroupBytes: 12288 },
      run: byLeaves,
    },
    { name: 'bodies', needs: [], run: byBodies },
  ],
};

/** For each body, the sum over the others of `mass * away / distance^2`. */
export function repulsionField(engine: Engine, swarm: Swarm, theta: number): Field {
  return engine.scope(() => {
    const field = engine.scratch(f32x4, swarm.bodies.length);
    engine.choose(repulsion)(engine, buildTree(engine, swarm, theta), field, swarm.dimensions);
    return field;
  });
}
