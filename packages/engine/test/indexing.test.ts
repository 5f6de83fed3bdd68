import {
  array,
  barrier,
  collective,
  f32,
  f32x2,
  f32x3,
  f32x4,
  grid,
  i32,
  i32x2,
  input,
  invocationId,
  kernel,
  localArray,
  localIndex,
  matrix,
  output,
  range,
  storage,
  struct,
  u32,
  u32x3,
  uniform,
  variable,
  when,
  workgroupArray,
} from '@isobit/ir';
import { expect, test } from 'vitest';
import { onEachBackendIfDeep } from '../../../test/engines.ts';

const upTo = (count, first = 0) => Array.from({ length: count }, (_, k) => first + k);

/** Each axis written out far enough both ways, as NumPy's `pad` would. */
const PADDED = {
  zero: (side) => [...Array(2 * side).fill(NaN), ...upTo(side), ...Array(2 * side).fill(NaN)],
  clamp: (side) => [...Array(2 * side).fill(0), ...upTo(side), ...Array(2 * side).fill(side - 1)],
  wrap: (side) => upTo(5).flatMap(() => upTo(side)),
  mirror: (side) => upTo(5).flatMap((k) => (k % 2 ? upTo(side).toReversed() : upTo(side))),
};

onEachBackendIfDeep('indexing', (setup) => {
  test('a negative index is out of range, word by word', async () => {
    const parameters = {
      x: input(f32),
      one: output(f32),
      run: output(f32x4),
      hits: collective(u32, 'add'),
    };
    const shifted = kernel('shifted', parameters, ({ x, hits }, i) => {
      const at = i32(i).sub(2);
      hits.emit(at, 1);
      return { one: x.at(at).add(x.at(-1)), run: x.vectorAt(at, 4) };
    });
    const { engine } = setup;
    const x = engine.buffer(Float32Array.of(1, 2, 3));
    const { one, run, hits } = engine.run(shifted, 3, { x, hits: engine.allocate(u32, 3) });
    expect([...(await one.read())]).toEqual([0, 0, 1]);
    expect([...(await run.read())]).toEqual([0, 0, 1, 2, 0, 1, 2, 3, 1, 2, 3, 0]);
    expect([...(await hits.read())]).toEqual([1, 0, 0]);
  });

  test.each([1, 3, -2])(
    'a signed range with a step of %i counts as a for loop does',
    async (step) => {
      const ends = [
        [-3, 4],
        [4, -3],
        [-9, -2],
        [2, 2],
        [-(2 ** 31), 5 - 2 ** 31],
        [2 ** 31 - 1, 2 ** 31 - 6],
      ];
      const hashed = kernel('hashed', { ends: input(i32x2), out: output(i32) }, ({ ends }, i) => {
        const hash = variable(i32(1));
        range(ends.at(i).x, ends.at(i).y, (k) => hash.set(hash.mul(31).add(k)), { step });
        return { out: hash };
      });
      const expected = ends.map(([from, to]) => {
        let hash = 1;
        for (let k = from; step > 0 ? k < to : k > to; k += step)
          hash = (Math.imul(hash, 31) + k) | 0;
        return hash;
      });
      const { out } = setup.engine.run(hashed, ends.length, {
        ends: setup.engine.buffer(Int32Array.from(ends.flat()), i32x2),
      });
      expect([...(await out.read())]).toEqual(expected);
    },
  );

  test('a range with literal ends bounds its emits, and a grid scatters', async () => {
    const spread = kernel('spread', { cells: collective(i32, 'add') }, ({ cells }) => {
      const torus = grid(cells, [3, 2], { edges: ['wrap', 'zero'] });
      range(-1, 2, (dy) => range(-1, 1, (dx) => torus.emit(dx, dy, dx.mul(10).add(dy).add(100))));
    });
    const { cells } = setup.engine.run(spread, 1, { cells: setup.engine.allocate(i32, 6) });
    expect([...(await cells.read())]).toEqual([100, 0, 90, 101, 0, 91]);
  });

  test.each(Object.keys(PADDED))('a grid with %s at its edges', async (edges) => {
    const sides = [3, 2, 1];
    const padding = kernel(
      'padding',
      { size: uniform(u32x3), x: input(f32), out: output(f32) },
      ({ size, x }) => ({
        out: grid(x, size, { edges: edges as never }).at(invocationId().sub(size.mul(2))),
      }),
    );
    const [xs, ys, zs] = sides.map(PADDED[edges]) as number[][];
    const expected = zs.flatMap((z) =>
      ys.flatMap((y) => xs.map((x) => 1 + x + 3 * y + 6 * z || 0)),
    );
    const x = setup.engine.buffer(Float32Array.from(upTo(9, 1)));
    const run = (size) => setup.engine.run(padding, [15, 10, 5], { size, x }).out.read();
    expect([...(await run(sides))]).toEqual(expected);
    expect([...(await run([3, 0, 1]))]).toEqual(expected.map(() => 0));
  });

  const Hit = struct({ place: f32x3, id: u32, seen: array(i32, 3) });

  test('struct variables and local arrays hold whole structs', async () => {
    const nearest = kernel(
      'nearest',
      { hits: input(Hit), best: output(Hit), last: output(Hit) },
      ({ hits }, i) => {
        const best = variable(Hit({ place: 100 }));
        const kept = localArray(Hit, 4);
        range(0, hits.length, (k) => {
          const hit = hits.at(k);
          kept.put(k, { ...hit, id: hit.id.add(10) });
          when(hit.place.z.lt(best.place.z), () => best.set(hit));
        });
        best.seen.put(i, -1);
        best.id.set(best.id.add(u32(best.seen.at(i.add(1)))));
        return { best, last: kept.at(i.add(2)) };
      },
    );
    const given = [7, 2, 5].map((z, id) => ({ place: [id, 0.5, z], id, seen: [z, 20, 30] }));
    const { best, last } = setup.engine.run(nearest, 2, {
      hits: setup.engine.buffer(Hit.pack(given)),
    });
    expect(Hit.unpack(await best.read())).toEqual([
      { ...given[1], id: 21, seen: [-1, 20, 30] },
      { ...given[1], id: 31, seen: [2, -1, 30] },
    ]);
    expect(Hit.unpack(await last.read())).toEqual([
      { ...given[2], id: 12 },
      { place: [0, 0, 0], id: 0, seen: [0, 0, 0] },
    ]);
  });

  test('members trade places, matrices accumulate, and uniforms hold arrays', async () => {
    const Square = matrix(2);
    const steps = kernel(
      'steps',
      { weights: uniform(array(f32, 3)), out: output(f32x4) },
      ({ weights }, i) => {
        const pair = variable({ a: f32(1), b: f32(2) });
        const shear = Square(f32x2(1, 0), f32x2(1, 1));
        const power = variable(shear);
        range(
          i,
          0,
          () => {
            pair.set({ a: pair.b, b: pair.a });
            power.set(power.mul(shear));
          },
          { step: -1 },
        );
        return { out: f32x4(pair.a, pair.b, power.columns[1].x, weights.at(i32(i).sub(1))) };
      },
    );
    const { out } = setup.engine.run(steps, 3, { weights: [5, 6, 7] });
    expect([...(await out.read())]).toEqual([1, 2, 1, 0, 2, 1, 2, 5, 1, 2, 3, 6]);
  });

  test('structs in storage take the members that are put', async () => {
    const relabel = kernel('relabel', { hits: storage(Hit) }, ({ hits }, i) =>
      hits.put(i32(1).sub(i32(i)), { id: i }),
    );
    const given = [8, 9].map((id) => ({ place: [1, 2, 3], id, seen: [4, 5, 6] }));
    const { hits } = setup.engine.run(relabel, 3, { hits: setup.engine.buffer(Hit.pack(given)) });
    expect(Hit.unpack(await hits.read())).toEqual([
      { ...given[0], id: 1 },
      { ...given[1], id: 0 },
    ]);
  });

  test('a workgroup shares an array of structs', async () => {
    const Pair = struct({ weight: f32, id: u32 });
    const reversed = kernel(
      'reversed',
      { out: output(Pair) },
      (_, i) => {
        const tile = workgroupArray(Pair, 4);
        tile.put(localIndex(), { weight: f32(i).mul(0.5), id: i });
        barrier();
        return { out: tile.at(u32(3).sub(localIndex())) };
      },
      { workgroupSize: 4 },
    );
    const { out } = setup.engine.run(reversed, 8, {});
    expect(Pair.unpack(await out.read())).toEqual(
      [3, 2, 1, 0, 7, 6, 5, 4].map((id) => ({ weight: id / 2, id })),
    );
  });
});

test.each([
  [(x) => grid(x, [2, 2]).at(1), /takes 2 coordinates, not 1/],
  [(x) => grid(x, [2, 2]).at(f32x2(1) as never), /position is made of integers, not f32x2/],
  [(x) => grid(x, [2, 2], { edges: 'repeat' as never }), /one of zero, clamp, wrap, mirror/],
  [(x) => grid(x, [2, 2]).put(0, 0, 1), /has no put\(\)/],
  [() => variable({ a: f32(0) }).set({ b: 1 } as never), /no member "b"/],
  [() => variable({ a: 0 }), /needs a typed first value/],
])('a wrong use is refused: %#', (misuse, message) => {
  expect(() => kernel('wrong', { x: input(f32) }, ({ x }) => void misuse(x))).toThrow(message);
});
