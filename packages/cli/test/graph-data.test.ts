import { decode } from 'fast-png';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commandLine } from './cli.ts';

const { run, json, path } = commandLine({
  'roads.csv': 'from,to,km,road\n1,2,4,E6\n2,3,1,E18\n1,3,9,old\n3,4,NA,planned\n',
  'towns.csv': 'id,name,region,people\n1,Oslo,east,700\n2,<Moss>,east,50\n3,Bodø,north,53\n',
});
const text = (name) => readFileSync(path(name), 'utf8');
const INPUT = ['roads.csv', '--nodes', 'towns.csv', '--skip-missing'];

test('mst writes the attributes and the names', () => {
  json(['mst', ...INPUT, '--out', 'tree.csv', '--labels', 'parts.csv']);
  expect(text('tree.csv')).toBe(
    'source,target,weight,edge,source_name,target_name,km,road\n1,2,4,0,Oslo,<Moss>,4,E6\n2,3,1,1,<Moss>,Bodø,1,E18\n',
  );
  expect(text('parts.csv')).toMatch(/^id,component,name,region,people\n1,1,Oslo,east,700\n/);

  json([
    'mst',
    ...INPUT,
    '--names',
    '--clusters',
    '2',
    '--labels',
    'named.csv',
    '--out',
    'tree.json',
  ]);
  expect(text('named.csv')).toMatch(/\nBodø,<Moss>,/);
  const { directed, nodes, links } = JSON.parse(text('tree.json'));
  expect([directed, nodes[2], links.map(({ road }) => road)]).toEqual([
    false,
    { id: '3', cluster: '2', name: 'Bodø', region: 'north', people: 53 },
    ['E6', 'E18'],
  ]);
});

test('pictures name the nodes, and show attributes by colour and size', () => {
  const flags = [
    '--colour',
    'region',
    '--size-by',
    'people',
    '--png-size',
    '600',
    '--iterations',
    '20',
  ];
  const { notes } = json([
    'layout',
    ...INPUT,
    ...flags,
    '--svg',
    'g.svg',
    '--png',
    'g.png',
    '--out',
    'g.csv',
  ]);
  expect(notes.join()).toMatch(/taken as distances/);
  expect(text('g.csv')).toMatch(/^id,x,y,name,region,people\n1,[^,]+,[^,]+,Oslo,east,700\n/);

  const dots = Object.fromEntries(
    [...text('g.svg').matchAll(/ r="(.*?)" fill="(.*?)".*<title>(.*)<\/title>/g)].map(
      ([, r, fill, name]) => [name, { r: Number(r), fill }],
    ),
  );
  expect(dots.Oslo.fill).toBe(dots['&#60;Moss&#62;'].fill);
  expect(dots.Oslo.fill).not.toBe(dots.Bodø.fill);
  expect(dots.Oslo.r / dots.Bodø.r).toBeCloseTo(Math.sqrt(700 / 53), 1);

  const texts = [
    ...text('g.svg').matchAll(/<text x="(.*?)" y="(.*?)" font-size="(.*?)".*>(.*)<\/text>/g),
  ];
  expect(texts.map((match) => match[4]).sort()).toEqual([
    '&#60;Moss&#62;',
    'Bodø',
    'Oslo',
    'east',
    'north',
    'region',
  ]);
  // The PNG has light letters where the SVG puts the name.
  const [x, y, size] = texts
    .find((match) => match[4] === 'Oslo')
    .slice(1, 4)
    .map(Math.round);
  const { width, data } = decode(readFileSync(path('g.png')));
  const row = data.subarray(3 * ((y - 2) * width + x), 3 * ((y - 2) * width + x + 2 * size));
  expect(row.filter((red, k) => k % 3 === 0 && red > 150).length).toBeGreaterThan(2);
});

test.each([
  [['--colour', 'age', '--svg', 'x.svg'], /no attribute "age".*"cluster".*"region"/],
  [['--out', 'towns.csv'], /also the input/],
])('%j is refused', (flags, message) => {
  const { status, stderr } = run(['layout', ...INPUT, ...flags]);
  expect(status).toBe(2);
  expect(stderr).toMatch(message);
});
