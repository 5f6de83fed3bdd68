import { expect, test } from 'vitest';
import { TextureUsage } from '../src/base/flags.ts';
import { onEachDevice } from './each-device.ts';
import { bufferOf, errorOf, pipelineOf, read, run, submit } from './kit.ts';

const { COPY_SRC, COPY_DST, TEXTURE_BINDING, STORAGE_BINDING, RENDER_ATTACHMENT } = TextureUsage;

async function firstRowOf(device, source, width, Typed) {
  const buffer = bufferOf(device, new Typed(4 * width));
  submit(device, (encoder) => encoder.copyTextureToBuffer(source, { buffer }, [width]));
  return read(device, buffer, Typed);
}

onEachDevice('textures', (setup) => {
  test('one level is filtered into the next', async () => {
    const { device, warnings } = setup;
    const usage = COPY_SRC | COPY_DST | TEXTURE_BINDING | STORAGE_BINDING;
    const texture = device.createTexture({
      size: [4, 2],
      mipLevelCount: 2,
      format: 'r32float',
      usage,
    });
    const texels = Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8);
    device.queue.writeTexture({ texture }, texels, { bytesPerRow: 16 }, { width: 4, height: 2 });
    const pipeline = pipelineOf(
      device,
      `@group(0) @binding(0) var fine: texture_2d<f32>;
      @group(0) @binding(1) var linear: sampler;
      @group(0) @binding(2) var coarse: texture_storage_2d<r32float, write>;
      @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
        textureStore(coarse, id.xy, textureSampleLevel(fine, linear, (vec2f(id.xy) + 0.5) / vec2(2, 1), 0));
      }`,
    );
    const [fine, coarse] = [0, 1].map((baseMipLevel) =>
      texture.createView({ baseMipLevel, mipLevelCount: 1 }),
    );
    run(device, pipeline, [fine, device.createSampler({ magFilter: 'linear' }), coarse]);
    const row = await firstRowOf(device, { texture, mipLevel: 1 }, 2, Float32Array);
    expect([row.slice(0, 2), warnings]).toEqual([[3.5, 5.5], []]);
    const both = () => run(device, pipeline, [texture, device.createSampler(), coarse]);
    expect((await errorOf(device, both)).message).toMatch(
      /bound for writing, and also for reading/,
    );
  });
});

onEachDevice(
  'images',
  (setup) =>
    test("an image's pixels are flipped, premultiplied and put in the texture's order", async () => {
      const { device } = setup;
      const usage = COPY_SRC | COPY_DST | RENDER_ATTACHMENT;
      const texture = device.createTexture({ size: [1, 2], format: 'bgra8unorm-srgb', usage });
      const source = {
        width: 1,
        height: 2,
        data: Uint8ClampedArray.of(1, 2, 3, 4, 250, 100, 50, 51),
      };
      device.queue.copyExternalImageToTexture(
        { source, flipY: true },
        { texture, premultipliedAlpha: true },
        [1, 2],
      );
      expect(await firstRowOf(device, { texture }, 1, Uint8Array)).toEqual([10, 20, 50, 51]);
    }),
  ['cpu'],
);
