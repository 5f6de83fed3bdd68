import {
  apply,
  DeviceError,
  exit,
  f32,
  fn,
  input,
  isConstant,
  kernel,
  output,
  range,
  referenceDevice,
  rewrite,
  rewriteOps,
  select,
  toBits,
  u32,
  u32x4,
  uniform,
  Value,
  variable,
  when,
} from '@isobit/ir';
import { describe, expect, test, vi } from 'vitest';
import { onEgl, onGles } from '../../../scripts/configurations.ts';
import { openEngine, randomWords } from '../../../test/engines.ts';
import { engineOn } from '../src/index.ts';
import { findLoopCap, mostIterations } from '../src/probe/loop-cap.ts';
import { selfTest } from '../src/probe/self-test.ts';

/** The interpreter as a GPU whose compiler passes each kernel through `miscompile`. */
function faultyDevice(miscompile) {
  const device = referenceDevice();
  const compile = (command) => {
    if (command.kind !== 'dispatch') return command;
    // Its loops are not what these tests are about, and interpreting them is slow.
    if (command.kernel.name === 'longLoop')
      return {
        kind: 'fill',
        target: command.buffers[0].allocation,
        offset: 0,
        words: 1,
        value: 1e6,
      };
    return { ...command, kernel: miscompile(command.kernel) };
  };
  return {
    ...device,
    info: { ...device.info, target: { ieee: false, lacks: [] } },
    submit: (commands) => device.submit(commands.map(compile)),
  };
}

const withFault = (rule) => faultyDevice((source) => rewriteOps(source, rule));
const isFloat = (type) => type.startsWith('f32');
const nudged = (x) => x.bitcast('u32').add(1).bitcast('f32');

const mixed = kernel('mixed', { words: input(u32), out: output(u32x4) }, ({ words }, i) => {
  const [a, b] = [words.at(i), words.at(i.add(1))];
  const x = a.to('f32').mul(3).add(b.to('f32')).div(7);
  return {
    out: u32x4(a.div(b.shr(20)), a.rem(b), a.shr(31).add(a.lt(b).to('u32')), x.bitcast('u32')),
  };
});

async function runMixed(engine, count = 40) {
  const words = Uint32Array.from({ length: count + 1 }, randomWords(5));
  const expected = [...words.slice(1)].flatMap((b, k) => {
    const a = words[k];
    const x = Math.fround(Math.fround(Math.fround(a) * 3) + Math.fround(b)) / 7;
    return [Math.floor(a / (b >>> 20 || 1)), a % b, (a >>> 31) + Number(a < b), toBits('f32', x)];
  });
  const { out } = engine.run(mixed, count, { words: engine.buffer(words) });
  expect([...(await out.read())]).toEqual(expected);
}

describe('the self-test', () => {
  test('passes a sound device in two dispatches and frees what it used', async () => {
    const device = faultyDevice((source) => source);
    const [submit, allocate, free] = ['submit', 'allocate', 'free'].map((name) =>
      vi.spyOn(device, name),
    );
    expect(await selfTest(device, { flush: true })).toEqual({
      exact: true,
      findings: [],
      softFloat: false,
      target: device.info.target,
    });
    expect(submit).toHaveBeenCalledTimes(2);
    expect(free).toHaveBeenCalledTimes(allocate.mock.calls.length);
  });

  test('finds whether a device keeps subnormals, and one that flushes gives them too', async () => {
    const isTiny = (x) => x.bitcast('u32').and(0x7f800000).eq(0);
    const flushing = withFault((op, operands, type) => {
      if (type !== 'f32' || op !== 'mul') return undefined;
      const product = apply(op, ...operands);
      return select(
        isTiny(product),
        product.bitcast('u32').and(0x80000000).bitcast('f32'),
        product,
      );
    });
    const halve = kernel('halve', { x: input(f32), y: output(f32) }, ({ x }, i) => ({
      y: x.at(i).mul(0.5),
    }));
    for (const device of [faultyDevice((source) => source), flushing]) {
      const { findings, target } = await selfTest(device, {});
      expect([findings, target.keepsSubnormals ?? false]).toEqual([[], device !== flushing]);
      const engine = await engineOn(device);
      const x = engine.buffer(Float32Array.of(2 ** -126, -(2 ** -140)));
      expect([...(await engine.run(halve, 2, { x }).y.read())]).toEqual([2 ** -127, -(2 ** -141)]);
    }
  });

  test.for([
    {
      fault: 'divides large words wrongly',
      lacks: ['div', 'rem'],
      rule: (op, [a, b]) =>
        op === 'div' || op === 'rem' ? apply(op, a.min(0x7fffffff), b) : undefined,
    },
    {
      fault: 'divides by literals wrongly',
      lacks: ['div'],
      rule: (op, [a, b]) => (op === 'div' && isConstant(b.operand()) ? a.div(b).add(1) : undefined),
    },
    {
      fault: 'shifts unsigned words as signed',
      lacks: ['shr'],
      rule: (op, [a, b], type) =>
        op === 'shr' && type === 'u32'
          ? a.bitcast('i32').shr(b.bitcast('i32')).bitcast('u32')
          : undefined,
    },
    {
      fault: 'converts true to -1',
      lacks: ['convert'],
      rule: (op, [a], type) =>
        op === 'convert' && a.type === 'bool' ? a.to(type).neg() : undefined,
    },
  ])('routes round a device that $fault', async ({ rule, lacks }) => {
    const verdict = await selfTest(withFault(rule), {});
    expect(verdict).toMatchObject({ exact: true, softFloat: false, target: { lacks } });
    expect(verdict.findings[0]).toMatch(
      /gave -?\d+, not -?\d+, so \w+ is built from other operations/,
    );
    await runMixed(await engineOn(withFault(rule)), 10);
  });

  test.for([
    {
      fault: 'rounds sums upwards',
      rule: (op, [a, b], type) => (op === 'add' && isFloat(type) ? nudged(a.add(b)) : undefined),
    },
    {
      fault: "drops zero's sign",
      rule: (op, [a, b], type) => (op === 'mul' && isFloat(type) ? a.mul(b).add(0) : undefined),
    },
    {
      fault: 'rounds halves away from zero',
      rule: (op, [a]) => (op === 'round' ? a.add(0.5).floor() : undefined),
    },
    {
      fault: 'estimates roots too roughly',
      rule: (op, [a]) => (op === 'nativeRsqrt' ? apply(op, a).mul(1.001) : undefined),
    },
  ])('gives soft float to a device that $fault', async ({ rule }) => {
    const engine = await engineOn(withFault(rule));
    expect(engine.info.softFloat).toBe(true);
    await runMixed(engine, 10);
  });

  test('finds a fused multiply-add, which the guard prevents', async () => {
    const fusing = () =>
      faultyDevice((source) => {
        const products = new Map();
        return rewrite(source, ({ kind, expression, result }) => {
          if (kind !== 'let' || result.type !== 'f32') return undefined;
          if (expression.op === 'mul') products.set(result, expression.args);
          const factors = expression.op === 'sub' && products.get(expression.args[0]);
          if (!factors) return undefined;
          // Exact for the whole numbers that the self-test uses.
          const [a, b, c] = [...factors, expression.args[1]].map((x) => new Value(x).to('i32'));
          return a.mul(b).sub(c).to('f32');
        });
      });
    expect((await selfTest(fusing(), {})).findings).toEqual([]);
    expect((await selfTest(fusing(), { guard: false })).findings).toEqual([
      'a * a - b for f32 4097 and 16785408 gave 1, not 0, so floats are computed with integers',
    ]);
  });

  test('refuses a device that loses the top half of words', async () => {
    const device = withFault((op, [a, b], type) =>
      op === 'or' && type === 'u32' ? a.or(b).and(0xffff) : undefined,
    );
    await expect(engineOn(device)).rejects.toThrow(
      /a \| b for u32 12568701 and 771751936 gave 51325, not 784320637, and there is no way round/,
    );
  });

  test('refuses a device whose local arrays read as zero', async () => {
    const device = faultyDevice((source) =>
      rewrite(source, ({ kind, memory }) =>
        kind === 'store' && memory.startsWith('local') ? 'replaced' : undefined,
      ),
    );
    await expect(engineOn(device)).rejects.toThrow(/local array .* gave 0, not 111/);
  });
});

test('on a real driver with no guard, bits differ until the self-test picks soft float', async () => {
  const sumError = kernel('sumError', { x: input(f32), out: output(f32) }, ({ x }, i) => {
    const [a, b] = [x.at(i), x.at(i.add(1))];
    return { out: b.sub(a.add(b).sub(a)).add(a.mul(b).add(a.mul(3)).mul(3).mul(7.1)) };
  });
  const x = Float32Array.from({ length: 1001 }, randomWords(9));
  const round = Math.fround;
  const expected = x.slice(1).map((b, k) => {
    const a = x[k];
    return (
      round(b - round(round(a + b) - a)) +
      round(round(round(round(a * b) + round(a * 3)) * 3) * round(7.1))
    );
  });
  const outcomes = [];
  for (const options of [{ guard: false, selfTest: false }, { guard: false }, {}]) {
    const engine = await openEngine('webgpu', options);
    const got = await engine.run(sumError, 1000, { x: engine.buffer(x) }).out.read();
    outcomes.push([engine.info.softFloat, got.every((value, k) => value === expected[k])]);
    await engine.dispose();
  }
  expect(outcomes).toEqual([
    [false, false],
    [true, true],
    [false, true],
  ]);
});

describe('loop caps', () => {
  const scramble = (state) => state.mul(1664525).add(1013904223);
  const scrambled = (rounds) => {
    let state = 1;
    for (let k = 0; k < rounds; k++) state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state;
  };
  const repeat = (rounds) => {
    const state = variable(u32(1));
    range(0, rounds, () => state.set(scramble(state)));
    return state.get();
  };
  const inFunction = fn('repeat', [u32], repeat);

  /** Only the last invocation loops for long. */
  const shaped = (name, write) =>
    kernel(
      name,
      { rounds: uniform(u32), other: output(u32), out: output(u32x4) },
      ({ rounds, other, out }, i) => {
        other.set(i);
        write(select(i.eq(2999), rounds, 2), out);
      },
    );
  const KERNELS = [
    shaped('called', (rounds, out) => out.set(inFunction(rounds))),
    shaped('returning', (rounds, out) => {
      const state = variable(u32(1));
      range(0, 1000, (outer) => {
        range(0, 100, (inner) => {
          when(outer.mul(100).add(inner).eq(rounds), () => {
            out.set(state);
            exit();
          });
          state.set(scramble(state));
        });
      });
    }),
  ];

  test('only literal bounds count as short', () => {
    const most = (write) =>
      mostIterations(kernel('loops', { n: uniform(u32) }, ({ n }) => void write(n)).body);
    expect(most(() => range(0, 9, () => range(2, 10, () => {}, { step: 2 })))).toBe(60);
    expect(most((n) => inFunction(n))).toBe(Infinity);
  });

  // Without free stores, the flag takes the way that it does on WebGL2.
  describe.for([
    { backend: 'webgpu', options: {} },
    {
      backend: 'webgpu',
      options: { without: ['stores', 'atomics', 'workgroups', 'subgroups'], fast: true },
    },
    { backend: 'webgl2', options: {} },
  ])('on llvmpipe, $backend with $options', ({ backend, options }) => {
    test.for(KERNELS)('$name is right or an error, never cut short in silence', async (looping) => {
      vi.stubEnv('EGL_PLATFORM', 'surfaceless');
      vi.stubEnv('LIBGL_ALWAYS_SOFTWARE', '1');
      const device = await (backend === 'webgl2' ? onEgl : onGles)(options);
      const engine = await engineOn(device, options);
      const last = async (rounds) =>
        (await engine.run(looping, 3000, { rounds }).out.read()).at(-1);
      try {
        expect(await last(40_000)).toBe(scrambled(40_000));
        // Recent versions of Mesa have no cap.
        if (await findLoopCap(device)) {
          const error = await last(90_000).catch((reason) => reason);
          expect(error).toBeInstanceOf(DeviceError);
          expect(error.message).toMatch(`kernel "${looping.name}" was cut short`);
          await expect(engine.finish()).rejects.toThrow(DeviceError);
        } else expect(await last(90_000)).toBe(scrambled(90_000));
      } finally {
        await engine.dispose();
      }
    });
  });
});
