/** A cached pass is stale if a task reads a file that turbo does not hash for it. */
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';

const turbo = createRequire(import.meta.url).resolve('turbo');
const plan = execFileSync(
  process.execPath,
  [turbo, 'run', 'build', 'lint', 'typecheck', 'test', '--dry=json'],
  { encoding: 'utf8', maxBuffer: 1 << 28, stdio: 'pipe' },
);
const { tasks: planned, globalCacheInputs } = JSON.parse(plan);
const tasks = new Map(planned.map((task) => [task.taskId, task]));
const runs = (id) => tasks.get(id).command !== '<NONEXISTENT>';
const packages = [...tasks.values()].filter(({ task }) => task === 'lint');

const filesIn = (folder, suffix) =>
  (existsSync(folder) ? readdirSync(folder, { recursive: true }) : [])
    .filter((path) => path.endsWith(suffix))
    .map((path) => join(folder, path));

/** The tasks whose hashes go into this one's, itself included. */
function upstreamOf(id) {
  const ids = new Set([id]);
  for (const each of ids) for (const other of tasks.get(each).dependencies) ids.add(other);
  return [...ids].map((each) => tasks.get(each));
}

const IMPORT =
  /^(?:import|export) (type )?(?:[\w*{][^;'=(]* from )?'([^']+)'|(?:import|new URL)\('([^']+\.[jt]s|[@#][^']+)'/gm;

function importsOf(file, withTypes) {
  const { resolve } = createRequire(join(process.cwd(), file));
  return [...readFileSync(file, 'utf8').matchAll(IMPORT)]
    .filter(([, isType]) => withTypes || !isType)
    .map(([, , named, dynamic]) => named ?? dynamic)
    .filter((name) => /\.ts$|^(\.|#|@isobit\/|isobit($|\/))/.test(name))
    .map((name) => {
      // The built package stands for what it is built from.
      if (/^isobit|\.\.\/dist\/node\//.test(name)) return 'src/index.ts';
      return /^[@#]/.test(name) ? relative('.', resolve(name)) : join(dirname(file), name);
    })
    .filter((path) => existsSync(path) && !/node_modules|dist\//.test(path));
}

/** The folders of the files that `entries` import, however indirectly, and the task does not hash. */
function unhashed(id, entries, withTypes) {
  const hashed = new Set(
    [{ directory: '.', inputs: globalCacheInputs.files }, ...upstreamOf(id)].flatMap(
      ({ directory, inputs }) => Object.keys(inputs).map((path) => join(directory, path)),
    ),
  );
  const reached = new Set(entries);
  for (const file of reached)
    if (hashed.has(file)) for (const other of importsOf(file, withTypes)) reached.add(other);
  return [...new Set([...reached].filter((file) => !hashed.has(file)).map(dirname))];
}

test.each(packages)(
  '$package is checked, and keyed by all that it imports',
  ({ package: name, directory }) => {
    const [sources, tests] = [
      filesIn(join(directory, 'src'), '.ts'),
      filesIn(join(directory, 'test'), '.test.ts'),
    ];
    const scripts = ['lint', 'typecheck', ...(tests.length > 0 ? ['test'] : [])];
    expect(
      scripts.filter((task) => !runs(`${name}#${task}`)),
      'scripts missing from its package.json',
    ).toEqual([]);
    expect(unhashed(`${name}#typecheck`, sources, true), 'missing from its dependencies').toEqual(
      [],
    );
    expect(
      unhashed(`${name}#test`, [...tests, 'vitest.config.ts'], false),
      "missing from its turbo.json's test task",
    ).toEqual([]);
  },
);

test('the package is bundled after everything that it copies is built', () => {
  const builds = [...tasks.keys()].filter((id) => id.endsWith('#build') && runs(id));
  expect(tasks.get('//#bundle').dependencies.toSorted()).toEqual(builds.toSorted());
});
