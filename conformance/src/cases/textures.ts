/** Textures: the coding of texels, filtering, and stores. */
import { createTexture } from '@isobit/engine';
import { fromWgsl } from '@isobit/wgsl';
import golden from '../../golden/textures.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { checkClose, defineCase, type Area, type Case } from '../suite/case.ts';

const times = <T>(length: number, item: (k: number) => T): T[] =>
  Array.from({ length }, (_, k) => item(k));

function bytesFrom(seed: number, length: number): Uint8Array {
  const dice = new Dice(seed);
  return new Uint8Array(length).map(() => dice.below(256));
}

function trilinear(): Case {
  const source = `
    @group(0) @binding(0) var image: texture_2d<f32>;
    @group(0) @binding(1) var modes: sampler;
    @group(0) @binding(2) var seen: texture_storage_2d<rgba16float, write>;
    @compute @workgroup_size(8, 8)
    fn main(@builtin(global_invocation_id) id: vec3u) {
      let place = vec2f(id.xy) * 0.23 - 1;
      textureStore(seen, id.xy, textureSampleLevel(image, modes, place, f32(id.x) * 0.07, vec2(2, -3)));
    }`;
  const [width, height] = [13, 11];
  const levels = [
    { sides: [7, 5], bytes: bytesFrom(1, 140) },
    { sides: [3, 2], bytes: bytesFrom(2, 24) },
  ];
  const modulo = (a: number, b: number): number => ((a % b) + b) % b;
  const mix = (a: number, b: number, weight: number): number => a * (1 - weight) + b * weight;

  function filtered(level: number, column: number, row: number, channel: number): number {
    const { sides, bytes } = levels[level];
    const texel = (x: number, y: number): number => {
      const turned = modulo(y, 2 * sides[1]);
      const line = turned < sides[1] ? turned : 2 * sides[1] - 1 - turned;
      const value = bytes[4 * (line * sides[0] + modulo(x, sides[0])) + channel] / 255;
      if (channel === 3) return value;
      return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
    };
    const [u, v] = [(column * 0.23 - 1) * sides[0] + 1.5, (row * 0.23 - 1) * sides[1] - 3.5];
    const [x, y] = [Math.floor(u), Math.floor(v)];
    const along = (line: number): number => mix(texel(x, line), texel(x + 1, line), u - x);
    return mix(along(y), along(y + 1), v - y);
  }

  return defineCase({
    name: 'sRGB filtered between levels, wrapped and mirrored, into half floats',
    async run(engine) {
      const format = 'rgba8unorm-srgb';
      const image = createTexture(engine, { format, size: levels[0].sides, mipLevelCount: 2 });
      levels.forEach(({ bytes }, mipLevel) => image.write(bytes, { mipLevel }));
      const seen = createTexture(engine, { format: 'rgba16float', size: [width, height] });
      const filters = { magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' };
      const modes = { ...filters, addressModeU: 'repeat', addressModeV: 'mirror-repeat' };
      engine.run(fromWgsl(source), [16, 16], { image, modes, seen });
      return { seen: (await seen.readValues()) as Float32Array };
    },
    check({ seen }) {
      const expected = times(4 * width * height, (at) => {
        const [column, row] = [(at >> 2) % width, Math.floor((at >> 2) / width)];
        const [fine, coarse] = [0, 1].map((level) => filtered(level, column, row, at % 4));
        return mix(fine, coarse, column * 0.07);
      });
      checkClose('seen', seen, expected, 3e-4);
    },
  });
}

/** Each texel holds its own direction, so filtering must give the direction back, across edges too. */
function cube(): Case {
  const source = `
    @group(0) @binding(0) var sky: texture_cube<f32>;
    @group(0) @binding(1) var modes: sampler;
    @group(0) @binding(2) var<storage, read_write> rays: array<vec4f>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {
      rays[id.x] = textureSampleLevel(sky, modes, rays[id.x].xyz, 0);
    }`;
  const side = 16;
  const unit = (lanes: number[]): number[] => {
    const length = Math.sqrt(lanes.reduce((sum, lane) => sum + lane * lane, 0));
    return [...lanes.map((lane) => lane / length), 1];
  };
  const texels = times(6 * side * side, (at) => {
    const [s, t] = [at % side, Math.floor(at / side) % side].map((k) => (2 * k + 1) / side - 1);
    const faces = [
      [1, -t, -s],
      [-1, -t, s],
      [s, 1, t],
      [s, -1, -t],
      [s, -t, 1],
      [-s, -t, -1],
    ];
    return unit(faces[Math.floor(at / side / side)]);
  });
  const dice = new Dice(3);
  // Most lie near an edge or a corner.
  const lane = (): number =>
    (dice.below(2) ? 1 : -1) * (dice.below(3) ? 960 + dice.below(80) : 1 + dice.below(999));
  const directions = times(128, () => unit(times(3, lane))).flat();
  return defineCase({
    name: 'a cube filtered across its edges and corners',
    async run(engine) {
      const data = Float32Array.from(texels.flat());
      const size = [side, side, 6];
      const sky = createTexture(engine, { format: 'rgba16snorm', dimension: 'cube', size, data });
      const rays = engine.buffer(Float32Array.from(directions));
      engine.run(fromWgsl(source), 128, { sky, modes: { magFilter: 'linear' }, rays });
      return { rays: await rays.read() };
    },
    check: ({ rays }) => checkClose('rays', rays, directions, 0.012),
  });
}

function collidingBytes(): Case {
  const source = `
    @group(0) @binding(0) var places: texture_1d<i32>;
    @group(0) @binding(1) var marks: texture_storage_2d_array<rg8uint, write>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {
      let place = textureLoad(places, id.x, 0);
      textureStore(marks, place.xy / 16, place.z & 1, vec4(id.x, 2 * id.x, 0, 0));
    }`;
  const data = new Int8Array(bytesFrom(4, 4 * 192).buffer);
  return defineCase({
    name: 'texels narrower than a word, stored out of range and over each other',
    async run(engine) {
      const places = createTexture(engine, {
        format: 'rgba8sint',
        dimension: '1d',
        size: [192],
        data,
      });
      const marks = createTexture(engine, { format: 'rg8uint', size: [5, 7, 2] });
      engine.run(fromWgsl(source), 192, { places, marks });
      return { marks: (await marks.read()) as Uint8Array };
    },
    expected() {
      const marks = new Uint8Array(140);
      for (let at = 0; at < 192; at++) {
        const [x, y] = [data[4 * at], data[4 * at + 1]].map((lane) => Math.trunc(lane / 16));
        if (x < 0 || x >= 5 || y < 0 || y >= 7) continue;
        marks.set([at, Math.min(2 * at, 255)], 2 * (x + 5 * (y + 7 * (data[4 * at + 2] & 1))));
      }
      return { marks };
    },
  });
}

export const textures: Area = {
  name: 'textures',
  golden,
  cases: () => [trilinear(), cube(), collidingBytes()],
};
