import { input, kernel, loopWhile, output, u32, variable } from '@isobit/ir';
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { backends } from '../../../test/engines.ts';

const halve = kernel('halve', { x: input(u32), rounds: output(u32) }, ({ x }, i) => {
  const [left, rounds] = [variable(x.at(i)), variable(u32(0))];
  loopWhile(
    () => left.ne(1),
    () => {
      left.set(left.shr(1));
      rounds.set(rounds.add(1));
    },
  );
  return { rounds };
});

// In a process of its own, since a driver's thread spins until that ends.
test.for(backends)('on %s, an endless kernel blocks no wait, disposal or exit', (backend) => {
  const script = `
    import { createEngine } from '@isobit/engine';
    const source = ${JSON.stringify(halve)};
    const engine = await createEngine({ backend: '${backend}', threads: 2, selfTest: false });
    const start = (value, kernel = source) =>
      engine.run(kernel, 4, { x: engine.allocate('u32', 4, value) }).rounds;
    console.log(String(await start(8).read()));
    const outcome = (wait) => wait.then(() => 'returned', ({ name }) => name);
    const waits = [start(0).read(), engine.profile()].map(outcome);
    console.log(await outcome(engine.finish({ signal: AbortSignal.timeout(200) })));
    // This one has yet to be compiled.
    waits.push(outcome(start(8, { ...source }).read()));
    await engine.dispose();
    console.log(String(await Promise.all(waits)));
    process.on('exit', () => (process.exitCode = 7));`;
  const flags = ['--import', 'tsx', '--input-type', 'module', '--eval', script];
  const { stdout, stderr, status } = spawnSync(process.execPath, flags, {
    encoding: 'utf8',
    timeout: 120_000,
    killSignal: 'SIGKILL',
  });
  expect([stdout, status], stderr).toEqual([
    '3,3,3,3\nTimeoutError\nInputError,InputError,InputError\n',
    7,
  ]);
});
