import { createEngine, f32, f32x3, f32x4, input, kernel, output, u32, uniform } from 'isobit';
import { attractionPass, sparseMatrix } from 'isobit/graph';
import {
  exportBuffer,
  exportImage,
  exportTexture,
  importBuffer,
  importImage,
  importTexture,
} from 'isobit/interop';
import { createTexture, sampler, storageTexture, texture } from 'isobit/textures';
import { openOwner, sharing } from './owners.ts';

const list = async (buffer) => [...(await buffer.read())];

const scale = kernel(
  'scale',
  { by: uniform(f32), x: input(f32), y: output(f32) },
  ({ by, x }, i) => ({
    y: x.at(i).mul(by),
  }),
);

/** For each length, some words go in from one offset and out to another, between words that stay. */
export const throughBuffers = (api, limits, words, lengths) =>
  sharing(api, { limits }, async (owner, engine) => {
    const source = owner.buffer(Uint32Array.from(words));
    const rounds = [];
    for (const length of lengths) {
      const theirs = owner.buffer(new Uint32Array(length + 5).fill(7));
      const ours = engine.allocate(u32, length + 2, 9);
      const made = owner.lend(() => {
        importBuffer(engine, source, u32, { byteOffset: 4, length, out: ours });
        exportBuffer(engine, ours.first(length), { out: theirs, byteOffset: 12 });
        return exportBuffer(engine, importBuffer(engine, theirs, u32));
      });
      const [exported, copied] = await Promise.all([theirs, made].map(owner.readBuffer));
      rounds.push({
        imported: await list(ours),
        exported: [...new Uint32Array(exported)],
        copied: [...new Uint32Array(copied)],
      });
    }
    return { rounds };
  });

/** Each case is imported, and exported to a texture of the owner's and to a new one. */
export const throughTextures = (api, limits, cases) =>
  sharing(api, { limits }, async (owner, engine) => {
    const rounds = [];
    for (const { format, width, height, texels, type, length, outFormat, newFormat } of cases) {
      const source = owner.texture(format, width, height, texels);
      const out = owner.texture(outFormat, height, width + 1, []);
      const [ours, given, made] = owner.lend(() => {
        const buffer = importTexture(engine, source, type, { length });
        return [buffer, exportTexture(engine, buffer, { out }), exportTexture(engine, buffer)];
      });
      rounds.push({
        imported: await list(ours),
        given: await owner.readTexture(given, outFormat),
        made: await owner.readTexture(made, newFormat),
      });
    }
    return { rounds };
  });

const shade = kernel(
  'shade',
  { colours: texture(), depths: texture(), soft: sampler(), shaded: storageTexture('rgba16float') },
  ({ colours, depths, soft, shaded }, i) => {
    const colour = colours.sample(soft, [i.to(f32).mul(0.5), 0]);
    shaded.store([i, 0], colour.add(depths.load([i, 0]).x));
  },
);

/** A recorded frame samples the owner's colours and depths, and draws into a third texture. */
export const throughImages = (api) =>
  sharing(api, {}, async (owner, engine) => {
    const bytes = owner.texture('rgba8unorm', 2, 1, [255, 0, 0, 255, 0, 255, 0, 255]);
    const shorts = owner.texture('depth16unorm', 3, 1, [0, 0, 65535]);
    const out = owner.texture('rg32float', 3, 1, []);
    const frame = engine.record(() => {
      const [colours, depths] = [bytes, shorts].map((theirs) => importImage(engine, theirs));
      const shaded = createTexture(engine, { format: 'rgba16float', size: [3] });
      engine.run(shade, 3, { colours, depths, soft: { magFilter: 'linear' }, shaded });
      return exportImage(engine, shaded, { out });
    });
    const drawn = owner.lend(() => frame.run());
    const { readBacks } = await engine.profile();
    return { shaded: await owner.readTexture(drawn, 'rg32float'), readBacks };
  });

/** The owner's writes and reads come straight before and after ours, with no wait between. */
export const inFrames = (api, isRecorded) =>
  sharing(api, {}, async (owner, engine) => {
    const source = owner.buffer(new Float32Array(3));
    const out = owner.texture('r32float', 3, 1, []);
    let by;
    const frame = () =>
      engine.scope(() => {
        const x = importBuffer(engine, source, f32);
        return exportTexture(engine, engine.run(scale, 3, { by: () => by ?? 0, x }).y, { out });
      });
    const program = isRecorded && engine.record(frame);
    const reads = [];
    let hostReads = 0;
    for (by of [2, 3, 4]) {
      owner.writeBuffer(source, Float32Array.of(by, 1, -5));
      const before = owner.hostReads.calls;
      const drawn = owner.lend(program ? () => program.run() : frame);
      hostReads += owner.hostReads.calls - before;
      owner.writeBuffer(source, new Float32Array(3));
      reads.push(owner.readTexture(drawn, 'r32float'));
    }
    if (program) program.dispose();
    const { readBacks, liveBytes } = await engine.profile();
    return { frames: await Promise.all(reads), hostReads, readBacks, liveBytes };
  });

export const attraction = (api, { rowStarts, columns, weights }, positions) =>
  sharing(api, {}, async (owner, engine) => {
    const textureOf = (format, values, channels = 1) =>
      owner.texture(format, 37, Math.ceil(values.length / channels / 37), values);
    const csr = {
      nodeCount: rowStarts.length - 1,
      entryCount: columns.length,
      rowStarts: textureOf('r32uint', rowStarts),
      columns: textureOf('r32float', columns),
      weights: textureOf('r32float', weights),
    };
    const matrix = sparseMatrix(engine, {
      rowStarts: Uint32Array.from(rowStarts),
      columns: Uint32Array.from(columns),
      weights: Float32Array.from(weights),
    });
    const source = textureOf('rgba32float', positions, 4);
    const outs = owner.lend(() =>
      [matrix, csr].flatMap((graph) =>
        [false, true].map((normalised) =>
          attractionPass(engine, graph, source, { strength: 0.75, normalised }),
        ),
      ),
    );
    const { readBacks } = await engine.profile();
    const results = await Promise.all(outs.map((out) => owner.readTexture(out, 'rgba32float')));
    return { results, readBacks, width: outs[0].width };
  });

function nativeMistakes({ sharing: { device, context: gl } }, engine, floats) {
  if (device) {
    const buffer = (more) => device.createBuffer({ size: 16, usage: 0x4, ...more });
    const texture = (more) =>
      device.createTexture({ size: [4, 4], format: 'r32float', usage: 0x4, ...more });
    return {
      'with the usage COPY_DST': () => exportBuffer(engine, floats, { out: buffer() }),
      'must be unmapped': () => importBuffer(engine, buffer({ mappedAtCreation: true }), f32),
      'with the usage RENDER_ATTACHMENT': () => exportTexture(engine, floats, { out: texture() }),
      'must be 2D': () => importTexture(engine, texture({ size: [4, 4, 2] }), f32),
    };
  }
  const [indices, cube, bare, rgb] = [
    gl.createBuffer(),
    ...[0, 0, 0].map(() => gl.createTexture()),
  ];
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, indices);
  gl.bindTexture(gl.TEXTURE_CUBE_MAP, cube);
  gl.bindTexture(gl.TEXTURE_2D, bare);
  gl.bindTexture(gl.TEXTURE_2D, rgb);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGB32F, 4, 4);
  const sized = (texture) => ({ texture, width: 4, height: 4 });
  return {
    ELEMENT_ARRAY_BUFFER: () => importBuffer(engine, indices, u32),
    'must be a TEXTURE_2D': () => importTexture(engine, sized(cube), f32),
    'must have storage': () => importTexture(engine, sized(bare), f32),
    'or { texture, width, height }': () => importTexture(engine, rgb, f32),
    'cannot draw on': () => exportTexture(engine, floats, { out: sized(rgb) }),
    'is deleted': () => importTexture(engine, sized(gl.createTexture()), f32),
  };
}

/** Each mistake, by what its message must say, and then whether the engine still works. */
export const mistakes = (api) =>
  sharing(api, {}, async (owner, engine) => {
    const cpu = await createEngine({ backend: 'cpu', selfTest: false });
    const stranger = await openOwner(api === 'webgpu' ? 'webgl2' : 'webgpu');
    const foreign = stranger.buffer(new Uint32Array(4));
    const buffer = owner.buffer(new Float32Array(4));
    const pairs = owner.texture('rg32float', 2, 1, []);
    const depths = owner.texture('depth16unorm', 2, 2, []);
    const floats = engine.buffer(Float32Array.of(1, 2, 3));
    const gone = engine.allocate(f32, 1);
    gone.dispose();
    const acts = {
      'shares no device': () => importBuffer(cpu, buffer, f32),
      'this engine runs on': () => importBuffer(engine, foreign, f32),
      'belongs to another engine': () => exportBuffer(engine, cpu.allocate(f32, 1)),
      'has been disposed of': () => exportTexture(engine, gone),
      'whole elements of f32x3': () => importBuffer(engine, buffer, f32x3),
      'holds 4 elements of f32, not 5': () => importBuffer(engine, buffer, f32, { length: 5 }),
      'multiple of 4': () => importBuffer(engine, buffer, f32, { byteOffset: 2 }),
      'out must hold 3 elements of u32': () => importBuffer(engine, buffer, u32, { out: floats }),
      'has 16 bytes, and needs 20': () =>
        exportBuffer(engine, floats, { out: buffer, byteOffset: 8 }),
      'expected options': () => exportBuffer(engine, floats, buffer),
      'no option "into"': () => exportTexture(engine, floats, { into: pairs }),
      'cannot hold f32x4': () => importTexture(engine, pairs, f32x4),
      'cannot hold u32': () => importTexture(engine, pairs, u32),
      'too small for 3 elements': () => exportTexture(engine, floats, { out: pairs }),
      '3 by 1': () =>
        importTexture(engine, { texture: pairs.texture ?? pairs, width: 3, height: 1 }, f32),
      '2 by 2': () =>
        importTexture(engine, { texture: pairs.texture ?? pairs, width: 2, height: 2 }, f32),
      'normalised bytes': () => exportTexture(engine, floats, { out: depths }),
      'out is 3 × 1 of f32, and your texture 2 × 1': () =>
        engine.scope(() =>
          importImage(engine, pairs, { out: createTexture(engine, { size: [3] }) }),
        ),
      'must be a sparseMatrix()': () => attractionPass(engine, { nodeCount: 2 }, pairs),
      ...nativeMistakes(owner, engine, floats),
    };
    const messages = {};
    const { liveBytes } = await engine.profile();
    for (const [expected, act] of Object.entries(acts)) {
      try {
        messages[expected] = owner.lend(act) && 'accepted';
      } catch (error) {
        messages[expected] = `${error.name}: ${error.message}`;
      }
    }
    const leaked = (await engine.profile()).liveBytes - liveBytes;
    await cpu.dispose();
    return { messages, leaked, after: await list(floats) };
  });
