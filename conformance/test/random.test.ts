import { apply, OPS, rewriteOps, routinesIn, statementsIn } from '@isobit/ir';
import { expect, test } from 'vitest';
import { onEachBackend, openEngine } from '../../test/engines.ts';
import {
  checkEngine,
  checkRandomPrograms,
  runInterpreted,
  samplePrograms,
} from '../src/random/index.ts';

onEachBackend('random programs', (setup) => {
  test('agree with the interpreter', () =>
    checkEngine(setup.engine, { runs: 12, seed: 2, size: 10 }));
});

test.each([
  [['tasks', 'scatter', 'subgroups']],
  [['tasks', 'stores', 'atomics', 'workgroups', 'subgroups']],
])('they agree on a device that runs in reverse, without %s', async (without) => {
  const engine = await openEngine('reference', { without, selfTest: false, onWarning() {} });
  await checkEngine(engine, { runs: 50, seed: 3, size: 6 });
});

test('they use every exact operation, and every kind of statement and expression', () => {
  const programs = samplePrograms({
    runs: 150,
    collectives: true,
    scheduled: true,
    subgroups: true,
  });
  const bodies = programs.flatMap(({ kernel }) => [kernel, ...routinesIn(kernel.body)]);
  const used = bodies
    .flatMap(({ body }) => statementsIn(body))
    .flatMap(({ kind, expression }) => [kind, expression?.kind, expression?.op]);
  const wanted = [
    ...Object.keys(OPS).filter((op) => !OPS[op].native),
    ...'var set store emit if loop for break continue return barrier'.split(' '),
    ...'shuffle call builtin uniform length get load atomic subgroup compareExchange'.split(' '),
  ];
  expect(wanted.filter((name) => !used.includes(name))).toEqual([]);
});

test('a planted fault is found, and shrunk to a short kernel', async () => {
  const unsignedRemainder = (op, [a, b]) =>
    op === 'rem' && a.type.startsWith('i32') ? apply('rem', a, b).abs() : undefined;
  const faulty = (program) =>
    runInterpreted({ ...program, kernel: rewriteOps(program.kernel, unsignedRemainder) });
  const { message } = await checkRandomPrograms(faulty, { runs: 500 }).catch((error) => error);
  expect(message).toMatch(/differs at word index \d+[^]*rem\(/);
  expect(message.split('\n').length).toBeLessThan(45);
});
