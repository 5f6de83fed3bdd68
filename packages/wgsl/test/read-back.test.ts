import { areasNamed, mismatchesIn, mismatchText, runSuite } from '@isobit/conformance';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import { throughText } from './through-text.ts';

const texts = new Set();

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

test.for(areasNamed(readdirSync('wgsl')))(
  'the shaders of $name read back in, and give its golden digests',
  async (area) => {
    await expectGolden(area, await openEngine('cpu', { without: ['tasks'] }));
    // Only a GPU has subgroups, and only the primitives use them.
    if (area.name === 'primitives') await expectGolden(area, await openEngine('webgpu'));

    const isUnread = (file) => !texts.has(readFileSync(`wgsl/${area.name}/${file}`, 'utf8'));
    expect(readdirSync(`wgsl/${area.name}`).filter(isUnread)).toEqual([]);
  },
);
