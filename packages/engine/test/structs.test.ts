import {
  deserialiseKernel,
  f32,
  f32x2,
  f32x3,
  i32,
  inout,
  input,
  kernel,
  matrix,
  output,
  serialiseKernel,
  struct,
  u32,
  uniform,
} from '@isobit/ir';
import { expect, test } from 'vitest';
import { onEachBackend } from '../../../test/engines.ts';
import { fromWgsl } from '../../wgsl/src/index.ts';

const Wind = struct({ speed: f32x3, gusts: u32 });
const World = struct({ dt: f32, turn: matrix(3), wind: Wind });
const Particle = struct({ age: i32, place: f32x3, spin: f32x2, id: u32 });

const advance = kernel(
  'advance',
  { world: uniform(World), particles: inout(Particle) },
  ({ world: { dt, turn, wind }, particles }) => {
    const { age, place } = particles.get();
    return {
      particles: { age: age.sub(i32(wind.gusts)), place: turn.mul(place).add(wind.speed.mul(dt)) },
    };
  },
);

const PARTICLES = [
  { age: 1, place: [1, 2, 3], spin: [0.5, 0.25], id: 0xffffffff },
  { age: -4, place: [-1, 0, 8], spin: [7, 9], id: 2 },
];
const QUARTER_TURN = [
  [0, 1, 0],
  [-1, 0, 0],
  [0, 0, 1],
];
const WORLD = { dt: 0.5, turn: QUARTER_TURN, wind: { speed: [2, 4, 6], gusts: 3 } };

onEachBackend('structs and matrices', (setup) => {
  test.each([
    ['an object', WORLD],
    ['its bytes', World.pack([WORLD])],
  ])('members are updated in place and the rest stay, with a uniform as %s', async (_, world) => {
    const particles = setup.engine.buffer(Particle.pack(PARTICLES));
    setup.engine.run(deserialiseKernel(serialiseKernel(advance)), 2, { world, particles });
    expect(Particle.unpack(await particles.read())).toEqual([
      { ...PARTICLES[0], age: -2, place: [-1, 3, 6] },
      { ...PARTICLES[1], age: -7, place: [1, 1, 11] },
    ]);
  });

  test('matrices multiply, transpose and have determinants', async () => {
    const [Wide, Square] = [matrix(3, 2), matrix(2)];
    const Result = struct({ gram: Square, determinant: f32, unset: u32 });
    const gram = kernel('gram', { all: input(Wide), out: output(Result) }, ({ all }, i) => {
      const product = all.at(i).mul(all.at(i).transpose());
      const identity = Square(f32x2(1, 0), f32x2(0, 1));
      return { out: { gram: product.add(identity), determinant: product.determinant() } };
    });
    const all = setup.engine.buffer(Float32Array.of(1, 4, 2, 5, 3, 6));
    // The second is read out of range, and so is zero.
    // prettier-ignore
    expect(Result.unpack(await setup.engine.run(gram, 2, { all }).out.read())).toEqual([
      { gram: [[15, 32], [32, 78]], determinant: 54, unset: 0 },
      { gram: [[1, 0], [0, 1]], determinant: 0, unset: 0 },
    ]);
  });
});

test("the layout is WGSL's", () => {
  expect(World.shape.members.map(({ offset }) => 4 * offset)).toEqual([0, 16, 64]);
  expect(Particle.pack(PARTICLES).byteLength).toBe(2 * 48);
  const { bindings } = fromWgsl(`
    struct Particle { age: i32, place: vec3f, spin: vec2f, id: u32 }
    @group(0) @binding(0) var<storage, read_write> one: Particle;
    @compute @workgroup_size(1) fn main() { one.id = 1; }`);
  expect(bindings[0].shape).toMatchObject(Particle.shape);
});

test('mistakes are named', () => {
  expect(() => Particle.pack([{ age: 1.5 }])).toThrow('"item 0.age" must be a i32, not 1.5');
  expect(() => Particle.pack([{ plaice: [1, 2, 3] }])).toThrow('has no member "plaice"');
  expect(() => Particle.unpack(new Uint32Array(5))).toThrow('a multiple of 48 bytes');
  expect(() => kernel('bad', { out: output(Wind) }, () => ({ out: { gust: 1 } }))).toThrow(
    /"bad" at .*structs.test.ts.*"out" has no member "gust"/,
  );
  expect(() => kernel('bad', { out: output(Wind) }, () => ({ out: f32(1) }))).toThrow(
    '"out" must be a struct',
  );
});
