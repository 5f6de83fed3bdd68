import {
  atomic,
  buffersOf,
  collective,
  input,
  kernel,
  referenceDevice,
  rewrite,
  u32,
  UnavailableError,
} from '@isobit/ir';
import { describe, expect, test, vi } from 'vitest';
import { onEachBackend } from '../../../test/engines.ts';
import { createEngine, engineOn, probeBackends, withRecovery } from '../src/index.ts';
import { testFeatures } from '../src/probe/features/index.ts';

const DRAWING = {
  without: ['stores', 'atomics', 'workgroups', 'subgroups', 'tasks'],
  limits: { outputs: 4, bindingBytes: 1024 },
};

/** The interpreter as a GPU that gets each command as `distort` leaves it. */
function driver(distort = (command) => command, options = {}) {
  const device = referenceDevice(options);
  // Its loops are not what these tests are about, and interpreting them is slow.
  const isLong = ({ kernel: source }) => source?.name === 'longLoop';
  const skip = ({ buffers: [{ allocation }] }) => device.write(allocation, 0, Uint32Array.of(1e6));
  return {
    ...device,
    info: { ...device.info, target: { ieee: false, lacks: [] } },
    submit: (commands) =>
      commands.forEach((each) =>
        isLong(each) ? skip(each) : device.submit([distort(each)].flat()),
      ),
  };
}

const inKernels = (change) => (command) =>
  command.kind === 'dispatch' ? { ...command, kernel: change(command.kernel) } : command;

const withoutBarriers = inKernels((source) =>
  rewrite(source, ({ kind }) => (kind === 'barrier' ? 'replaced' : undefined)),
);

/** Takes one atomic or subgroup operation for another. */
const confusing = (kind, op, other, memory) =>
  inKernels((source) => ({
    ...source,
    body: source.body.map((statement) => {
      const { expression } = statement;
      const isHit =
        expression?.kind === kind &&
        expression.op === op &&
        (!memory || expression.memory === memory);
      return isHit ? { ...statement, expression: { ...expression, op: other } } : statement;
    }),
  }));

const inScatters = (change) => (command) =>
  command.kind === 'scatter' ? { ...command, ...change(command) } : command;

/** Every render target but the first is left as it was. */
const withOneTarget = (options) => {
  const device = driver((command) => {
    if (command.kind !== 'dispatch' || device.info.limits.outputs === 1) return command;
    const first = buffersOf(command.kernel).findIndex(({ access }) => access === 'output');
    const buffers = command.buffers.map((bound, slot) =>
      slot > first ? { ...bound, allocation: device.allocate(bound.allocation.words) } : bound,
    );
    return { ...command, buffers };
  }, options);
  return device;
};

const greatest = kernel(
  'greatest',
  { x: input(u32), most: collective(u32, 'max') },
  ({ x, most }, i) => most.emit(i.rem(2), x.at(i)),
);

async function expectRightResults(engine) {
  const x = engine.buffer(Uint32Array.of(3, 0x80000000, 9, 4, 5));
  const { most } = engine.run(greatest, 5, { x, most: engine.allocate(u32, 2) });
  expect([...(await most.read())]).toEqual([9, 0x80000000]);
}

describe('the self-test of features', () => {
  test.for([{}, DRAWING, { without: ['workgroups'] }, { limits: { workgroupSize: 3 } }])(
    'passes a sound device with %j, and frees what it used',
    async (options) => {
      const device = driver(undefined, options);
      const [allocate, free] = ['allocate', 'free'].map((name) => vi.spyOn(device, name));
      expect(await testFeatures(device)).toMatchObject({ usable: true, findings: [] });
      expect(free).toHaveBeenCalledTimes(allocate.mock.calls.length);
    },
  );

  test.for([
    ['workgroups', 'passing words across barriers', withoutBarriers],
    ['atomics', 'atomic min, max', confusing('atomic', 'max', 'min')],
    ['atomics', 'atomic min, max', confusing('atomic', 'and', 'or')],
    ['atomics', 'signed atomic', confusing('atomic', 'min', 'exchange', 'signedCells')],
    ['atomics', 'atomic exchange', confusing('atomic', 'exchange', 'add')],
    ['atomics', 'in workgroup memory', confusing('atomic', 'add', 'or', 'counters')],
    ['subgroups', 'subgroup exclusiveAdd', confusing('subgroup', 'exclusiveAdd', 'add')],
    ['subgroups', 'about their members', confusing('subgroup', 'min', 'max')],
    ['scatter', 'a min scattered', inScatters(() => ({ signed: false }))],
    ['scatter', 'a store scattered', inScatters(({ count }) => ({ count: count >> 1 }))],
  ])('does without %s after a fault in "%s"', async ([feature, finding, distort]) => {
    const options = feature === 'scatter' ? DRAWING : {};
    const engine = await engineOn(driver(distort, options));
    expect(engine.info.features).not.toContain(feature);
    expect(engine.info.fallbacks).toEqual([
      { backend: 'cpu', reason: expect.stringContaining(finding) },
    ]);
    await expectRightResults(engine);
  });

  test('finds a fault that another hid, in fast mode too', async () => {
    const both = (command) => withoutBarriers(confusing('atomic', 'max', 'min')(command));
    const engine = await engineOn(driver(both), { fast: true });
    expect(engine.info.features).toEqual(['stores', 'tasks', 'scatter']);
    await expectRightResults(engine);
  });

  test('lowers a kernel that uses the faulty feature', async () => {
    const count = kernel('count', { n: atomic(u32) }, ({ n }) => void n.update('add', 0, 1));
    const engine = await engineOn(driver(confusing('atomic', 'add', 'max')), { kernels: [count] });
    const { n } = engine.run(count, 5, { n: engine.allocate(u32, 1) });
    expect([...(await n.read())]).toEqual([5]);
  });

  test('opens a device again with one render target, or else refuses it', async () => {
    const reopen = async (limits) => withOneTarget({ ...DRAWING, limits });
    const { info } = await engineOn(withOneTarget(DRAWING), {}, { reopen });
    expect(info.limits.outputs).toBe(1);
    expect(info.fallbacks).toMatchObject([
      { reason: expect.stringMatching(/^render target 2 of 4/) },
    ]);
    await expect(engineOn(withOneTarget(DRAWING))).rejects.toThrow(UnavailableError);
  });

  test.for([
    ['samples', (command) => ({ ...command, sourceOffset: 0 })],
    ['draws on', (command) => ({ ...command, offset: command.offset % 256 })],
  ])('refuses a device that %s the wrong layer', async ([, change]) => {
    const device = driver(
      (command) => (command.kind === 'copy' ? change(command) : command),
      DRAWING,
    );
    await expect(engineOn(device)).rejects.toThrow(/texture layers gave .* no way round that/);
  });
});

onEachBackend('a real driver', (setup) => {
  test('keeps all its features', () => {
    const { backend, info } = { ...setup, ...setup.engine };
    expect(info.features).toContain(backend === 'webgl2' ? 'scatter' : 'atomics');
    expect(info.fallbacks.filter(({ reason }) => !reason.includes('loops'))).toEqual([]);
  });
});

describe('engine.info', () => {
  test('says why an earlier back end was passed over', async () => {
    const { info } = await createEngine({ backend: ['webgl2', 'cpu'], context: {} });
    expect(info.fallbacks).toEqual([
      { backend: 'webgl2', reason: 'The context must be a WebGL2RenderingContext' },
    ]);
  });

  test('says why a job was moved', () =>
    withRecovery(
      (engine) => {
        if (engine.info.backend === 'webgpu') engine.allocate(u32, 2 ** 32);
        expect(engine.info.fallbacks).toEqual([
          { backend: 'webgpu', reason: expect.stringContaining('over the webgpu limit') },
        ]);
      },
      { backend: ['webgpu', 'cpu'], selfTest: false },
    ));
});

describe('a signal', () => {
  test.for([createEngine, probeBackends])('stops %o', async (open) => {
    const controller = new AbortController();
    const opening = open({ backend: 'cpu', signal: controller.signal });
    controller.abort('stop');
    await expect(opening).rejects.toBe('stop');
    await expect(open({ signal: controller })).rejects.toThrow('must be an AbortSignal');
  });

  test('ends a self-test that hangs, and the device with it', async () => {
    const device = { ...driver(), read: () => new Promise(() => {}), dispose: vi.fn() };
    await expect(engineOn(device, { signal: AbortSignal.timeout(1) })).rejects.toThrow(/timeout/);
    expect(device.dispose).toHaveBeenCalled();
  });
});
