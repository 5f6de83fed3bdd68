import { areasNamed, mismatchesIn, mismatchText, runSuite } from '@isobit/conformance';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CHOSEN_SHADERS } from '../../../scripts/chosen-shaders.ts';
import { openEngine } from '../../../test/engines.ts';
import { throughText } from './through-text.ts';

const texts = new Set();
const hashOf = (text) => createHash('sha256').update(text).digest('hex').slice(0, 12);
const shipped = [
  ...CHOSEN_SHADERS.filter((path) => path.startsWith('wgsl/')).map((path) => ({
    area: path.split('/')[1],
    hash: hashOf(readFileSync(path)),
  })),
  ...[...readFileSync('wgsl/hashes.txt', 'utf8').matchAll(/^(\w+)\/.* (\w+)$/gm)].map(
    ([, area, hash]) => ({ area, hash }),
  ),
];

async function expectGolden(area, engine) {
  const candidate = {
    name: `its own WGSL on ${engine.info.backend}`,
    open: async () => throughText(engine, texts),
    engineOptions: { selfTest: false },
  };
  const report = await runSuite(candidate, [area], { variants: false });
  await engine.dispose();
  expect(mismatchesIn(report).map(mismatchText)).toEqual([]);
}

export const SHIPPED_AREAS = [...new Set(shipped.map(({ area }) => area))];

export function testReadingBack(areas) {
  test.for(areasNamed(areas))(
    'the shaders of $name read back in, and give its golden digests',
    async (area) => {
      await expectGolden(area, await openEngine('cpu', { without: ['tasks'] }));
      // Only a GPU has subgroups, and only the primitives use them.
      if (area.name === 'primitives') await expectGolden(area, await openEngine('webgpu'));

      const read = new Set([...texts].map(hashOf));
      expect(shipped.filter((each) => each.area === area.name && !read.has(each.hash))).toEqual([]);
    },
  );
}
