import { openScene, openSplats, writeSplats } from '@isobit/splats';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { backends, openEngine } from '../../../test/engines.ts';
import { openPage } from '../../webgl2/test/page.ts';
import { convert, plyBytes, randomSplats } from './helpers.ts';

test.runIf(backends.includes('webgl2'))(
  'a page converts Files into a directory, and to SOG and back, as Node does',
  async () => {
    const head = Buffer.from(Uint32Array.of(0x5053474e, 2, 5, 12 << 8).buffer);
    const spz = gzipSync(
      Buffer.concat([head, Buffer.from(Array.from({ length: 5 * 19 }, (_, k) => k))]),
    );
    const [fine, coarse] = [90, 30].map((count) => plyBytes(randomSplats(count, 3)));
    const wasm = ['enc/webp_enc_simd.wasm', 'dec/webp_dec.wasm'].map((file) => [
      `/${basename(file)}`,
      readFileSync(`node_modules/@jsquash/webp/codec/${file}`),
    ]);
    const page = await openPage(new URL('in-page.ts', import.meta.url), Object.fromEntries(wasm));
    const engine = await openEngine('cpu');
    onTestFinished(() => Promise.all([page.close(), engine.dispose()]));

    const scene = openScene(fine, { lods: [coarse], environment: spz });
    expect(
      await page.call('convertFiles', {
        'a.ply': [...fine],
        'a_1.ply': [...coarse],
        'sky.spz': [...spz],
      }),
    ).toEqual({
      digest: (await convert(engine, scene, { sh: false })).digest,
      files: 5,
      counts: [90, 30, 5],
    });

    const [small, files] = [plyBytes(randomSplats(30, 1)), new Map()];
    await writeSplats(engine, await openSplats(small), files, 'a.sog', { palette: 9 });
    const { digest } = await writeSplats(
      engine,
      await openSplats(files.get('a.sog')),
      files,
      'b.ply',
    );
    expect(await page.call('throughSog', [...small])).toBe(digest);
  },
);
