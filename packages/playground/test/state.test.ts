import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { SuiteRecords, verdictOn } from '../src/device/records.ts';
import { graphFields } from '../src/graph/fields.ts';
import { nodeFinder } from '../src/graph/search.ts';
import { Drafts } from '../src/kernel/drafts.ts';
import { mriFields } from '../src/mri/fields.ts';
import { withScanFiles } from '../src/mri/roles.ts';
import { splatsFields } from '../src/splats/fields.ts';
import { sceneNames } from '../src/splats/scene-files.ts';
import { settingsOf } from '../src/state/fields.ts';
import { inputOf, namedByPath, SAMPLE } from '../src/state/input.ts';
import { Stored } from '../src/state/stored.ts';
import { inPageTerms } from '../src/state/wording.ts';
import { stitchFields } from '../src/stitch/fields.ts';

const file = (name, text = '') => new File([text], name);
const OWN = inputOf([file('a.ply')]);

function storage(entries = new Map()) {
  return {
    getItem: (key) => entries.get(key) ?? null,
    setItem: (key, text) => entries.set(key, text),
    removeItem: (key) => entries.delete(key),
  };
}

describe('settings', () => {
  test('what was set is parsed, and the rest is initial or left to the job', () => {
    const settings = settingsOf(stitchFields(OWN), { rows: '3', snake: 'no', order: 'gone' });
    expect(settings).toMatchObject({ rows: 3, snake: false, refine: true, positions: [] });
    expect([settings.order, settings.columns]).toEqual([undefined, undefined]);
  });

  test('a hidden field has no effect', () => {
    expect(settingsOf(graphFields(SAMPLE), { decimal: 'comma' }).decimal).toBeUndefined();
  });

  test.each(['0', '2.5', 'three', 'Infinity'])('%s rows are refused by name', (rows) => {
    expect(() => settingsOf(stitchFields(OWN), { rows })).toThrow(
      `Rows: expected a whole number of at least 1, not "${rows}"`,
    );
  });
});

describe('messages', () => {
  test.each([
    [
      graphFields,
      'choose with --weight, or pass --no-weight',
      'choose with “Weight”, or set “Use weights: off”',
    ],
    [
      graphFields,
      'pass --source 2 --target 3, or --format matrix.',
      'set “Source: 2” “Target: 3”, or “Format: matrix”.',
    ],
    [graphFields, 'pass --header to skip it', 'set “Header: yes” to skip it'],
    [graphFields, '(--format reads "a --weight b")', '(“Format” reads "a --weight b")'],
    [mriFields, 'but --modes 8,8 is 2D', 'but “Image size: 8,8” is 2D'],
    [
      splatsFields,
      "give --up y or --up -y (in the library, transformScene's up)",
      'set “Up axis: y” or “Up axis: -y”',
    ],
  ])('name controls: $1', (fieldsFor, message, expected) => {
    expect(inPageTerms(message, fieldsFor(OWN))).toBe(expected);
  });

  test.each([
    [graphFields, ['graph/src', 'tables/src', 'io/src/graph'], /--(colour|size-by)/],
    [stitchFields, ['stitch/src', 'io/src/stitch']],
    [mriFields, ['nufft/src', 'io/src/nufft']],
    [splatsFields, ['splats/src', 'io/src/splats']],
  ])('every flag that $1 can mention has a control', (fieldsFor, folders, neverSet = /$^/) => {
    const lines = folders
      .flatMap((folder) =>
        readdirSync(`packages/${folder}`, { recursive: true }).map(
          (path) => `packages/${folder}/${path}`,
        ),
      )
      .filter((path) => path.endsWith('.ts'))
      .flatMap((path) => readFileSync(path, 'utf8').split('\n'))
      .filter(
        (line) =>
          /['`].*--[a-z]/.test(line) && !/^\s*(\/?\*|\/\/)/.test(line) && !neverSet.test(line),
      );
    expect(lines.length).toBeGreaterThan(0);
    const texts = lines.map((line) =>
      line
        .replace(/['`}](?=--)/g, ' ')
        .replace(/'(?=name it)/, '; ')
        .replace(/^\s*"|Error\("/, ''),
    );
    expect(
      texts
        .map((text) => inPageTerms(text, fieldsFor(OWN)))
        .filter((text) => /(?<!=)--[a-z]/.test(text)),
    ).toEqual([]);
  });
});

describe('files', () => {
  test.each([
    [
      ['scan/b/1.tif', 'scan/a.tif', 'scan/._a.tif', 'scan/__MACOSX/a.tif'],
      ['a.tif', 'b/1.tif'],
    ],
    [
      ['left/1.tif', 'right/1.tif'],
      ['left/1.tif', 'right/1.tif'],
    ],
    [
      ['a.ply', 'more/b.ply'],
      ['a.ply', 'more/b.ply'],
    ],
  ])('%j are named by their paths', (paths, names) => {
    expect(namedByPath(paths.map((path) => [path, file('x')])).map(({ name }) => name)).toEqual(
      names,
    );
  });

  test.each([
    [
      ['a.ply', 'a_1.ply', 'b_1.ply', 'c.spz', 'notes.txt'],
      ['a.ply', 'b_1.ply', 'c.spz'],
    ],
    [['0_0/meta.json', '0_0/means.webp', 'lod-meta.json'], ['lod-meta.json']],
    [
      ['tiles/0.ply', 'tiles/index.json', 'town.glb'],
      ['tiles/index.json', 'town.glb'],
    ],
    [
      ['a.csv', 'b.ply'],
      ['b.ply', 'a.csv'],
    ],
    [['unnamed'], ['unnamed']],
  ])('the scenes among %j', (names, scenes) => {
    expect(sceneNames(names)).toEqual(scenes);
  });

  const npy = (name, descr) => file(name, `\x93NUMPY{'descr': '${descr}'}`);
  const partsOf = ({ values }) =>
    Object.fromEntries(
      Object.entries(values).map(([key, value]) => [
        key,
        value.map?.(({ name }) => name).join() ?? value,
      ]),
    );

  test("a scan's files add up in any order, and another scan starts afresh", async () => {
    let input = await withScanFiles([npy('y.npy', '<c8')], SAMPLE);
    input = { ...input, values: { ...input.values, units: 'cycles' } };
    input = await withScanFiles([npy('k.npy', '<f8')], input);
    input = await withScanFiles([npy('dcf.npy', '<f4')], input);
    expect(partsOf(input)).toEqual({
      samples: 'y.npy',
      points: 'k.npy',
      weights: 'dcf.npy',
      units: 'cycles',
    });
    expect(partsOf(await withScanFiles([npy('k2.npy', '<f8')], input))).toEqual({
      points: 'k2.npy',
    });
  });

  test("BART's pairs are told apart by their sizes, and an archive is both parts", async () => {
    const pair = (stem, sizes) => [
      file(`${stem}.cfl`),
      file(`${stem}.hdr`, `# Dimensions\n${sizes}\n`),
    ];
    const bart = await withScanFiles([...pair('a', '1 64 9 4'), ...pair('b', '3 64 9')], SAMPLE);
    expect(partsOf(bart)).toEqual({ samples: 'a.cfl,a.hdr', points: 'b.cfl,b.hdr' });
    expect(partsOf(await withScanFiles([file('data.npz', 'PK')], bart))).toEqual({
      points: 'data.npz',
      samples: 'data.npz',
    });
  });
});

test('nodes are found whole, then by their start, whatever the case and accents', () => {
  const names = ['Mme Thénardier', 'Thénardier junior', 'Thénardier', 'Valjean'];
  const find = nodeFinder({ names, ids: ['7', '8', '9', '66'] }, [0, 1, 2, 3]);
  expect([' THENARDIER', '66', '6', ''].map(find)).toEqual([[2, 1, 0], [3], [], []]);
});

describe('what outlives a reload', () => {
  const EXAMPLES = { one: '1', two: '2' };

  test("each example's draft, without its files", () => {
    const kept = storage();
    const reloaded = () => new Drafts(new Stored(() => kept), EXAMPLES);
    const drafts = reloaded();
    drafts.change({ text: '', values: { count: '4', photo: [file('a.png')] } });
    drafts.title = 'two';
    const later = reloaded();
    expect([later.current.text, later.isEdited()]).toEqual(['2', false]);
    later.title = 'one';
    expect(later.current).toEqual({ text: '', values: { count: '4' } });
    later.change(later.original);
    expect(reloaded().isEdited()).toBe(false);
  });

  test('a browser that keeps nothing still keeps drafts for the visit, and the risk is known', () => {
    const stored = new Stored(() => {
      throw new Error('denied');
    });
    expect([stored.read('a'), stored.isAtRisk]).toEqual([undefined, false]);
    stored.write('a', [1]);
    expect([stored.read('a'), stored.isAtRisk]).toEqual([[1], true]);
  });

  test('an unsaved suite stays when another begins, and a saved one makes way', () => {
    const kept = storage();
    const records = new SuiteRecords(new Stored(() => kept));
    const plan = { backends: ['webgl2', 'cpu'] };
    for (const [at, done] of [1, 2].entries()) {
      const record = records.begin(plan, at);
      records.replace(record, { ...record, result: { done, cases: 5 }, isSaved: done === 2 });
    }
    expect(records.all.map(verdictOn).map(({ tone }) => tone)).toEqual(['good', 'warn']);
    records.begin(plan, 2);
    expect(records.all.map(({ startedAt }) => startedAt)).toEqual([2, 0]);
  });
});
