/** Halves, bytes and shorts. */
import type { Engine } from '@isobit/engine';
import { clamped, f16, f16x2, f32, fma, input, kernel, output, select, u8, u8x4 } from '@isobit/ir';
import golden from '../../golden/narrow.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { EDGE_HALVES, halfFromBits, halfToBits } from '../oracles/halves.ts';
import { narrowProgram } from '../random/narrow/program.ts';
import { defineCase, type Area, type Case } from '../suite/case.ts';

const bytesOf = (numbers: readonly number[]): Uint8Array =>
  new Uint8Array(Uint16Array.from(numbers, halfToBits).buffer);

function halfArithmetic(): Case {
  const dice = new Dice(1);
  // With each pair, an addend that is small beside their product, so that it decides ties.
  const triples = EDGE_HALVES.flatMap((a) =>
    Array.from({ length: 8 }, () => [a, dice.pick(EDGE_HALVES), dice.word() & 0x83ff]),
  );
  triples.push([0x3c01, 0x3e00, 0x8001], [0x4c01, 0x4e00, 0x8001], [0x4c03, 0x4e00, 0x0001]);
  return defineCase({
    name: 'halves at the edges of their range',
    async run(engine) {
      const parameters = { x: input('f16x3'), out: output(f16x2, { slot: 4 }) };
      const arithmetic = kernel('halfArithmetic', parameters, ({ x, out }, i) => {
        const [a, b, c] = x.at(i);
        out.set(f16x2(a.add(b), a.sub(b)), 0);
        out.set(f16x2(a.mul(b), a.div(b)), 1);
        out.set(f16x2(a.sqrt(), fma(a, b, c)), 2);
        out.set(f16x2(a.min(b), select(a.lt(b), f16(1), 0)), 3);
      });
      const x = engine.buffer(Uint16Array.from(triples.flat())).as('f16x3');
      return { out: await engine.run(arithmetic, x.length, { x }).out.as(u8).read() };
    },
    expected() {
      const results = triples.flatMap((triple) => {
        const [a, b, c] = triple.map(halfFromBits);
        return [a + b, a - b, a * b, a / b, Math.sqrt(a), a * b + c, b < a ? b : a, Number(a < b)];
      });
      return { out: bytesOf(results) };
    },
  });
}

function conversions(): Case {
  const near = (x: number): number[] => [x, x * (1 + 1 / 0x800000), x * (1 - 1 / 0x800000)];
  const ties = EDGE_HALVES.map((bits) => (halfFromBits(bits) + halfFromBits(bits + 1)) / 2);
  const x = Float32Array.from(
    [...ties, 65520, 0.5, 1.5, 2.5, 254.5, 255.5, 1e-40, 1e30].flatMap(near),
  );
  const run = async (engine: Engine): Promise<Record<string, Uint8Array>> => {
    const parameters = { x: input(f32), halves: output(f16), bytes: clamped(output(u8)) };
    const convert = kernel('narrowFloats', parameters, ({ x }, i) => ({
      halves: f16(x.at(i)),
      bytes: x.at(i),
    }));
    const { halves, bytes } = engine.run(convert, x.length, { x: engine.buffer(x) });
    return { halves: await halves.as(u8).read(), bytes: await bytes.read() };
  };
  return defineCase({
    name: 'floats beside a tie, stored as halves and as clamped bytes',
    run,
    expected: () => ({ halves: bytesOf([...x]), bytes: new Uint8Array(Uint8ClampedArray.from(x)) }),
  });
}

function pixels(): Case {
  const bytes = new Uint8Array(new Dice(2).words(61).buffer);
  return defineCase({
    name: 'pixels, with parts written, filled and copied between words',
    async run(engine) {
      const swap = kernel('swapChannels', { x: input(u8x4), out: output(u8x4) }, ({ x }, i) => ({
        out: x.at(i).bgra.add(100),
      }));
      const x = engine.buffer(bytes, u8x4);
      const out = engine.run(swap, x.length, { x }).out.as(u8);
      out.write(Uint8Array.of(1, 2, 3, 4, 5, 6), 3);
      engine.fill(out, 7, 21, 10);
      engine.copy(x.as(u8), out, { from: 2, to: 41, length: 13 });
      return { out: await out.read(1, 241) };
    },
    expected() {
      const out = bytes.map((_, k) => bytes[k % 2 ? k : k ^ 2] + 100);
      out.set([1, 2, 3, 4, 5, 6], 3);
      out.fill(7, 21, 31).set(bytes.subarray(2, 15), 41);
      return { out: out.slice(1, 242) };
    },
  });
}

function program(seed: number): Case {
  return defineCase({
    name: `random packed buffers ${seed}`,
    run: (engine) => narrowProgram(seed).run(engine),
    expected: () => narrowProgram(seed).expected(),
  });
}

export const narrow: Area = {
  name: 'narrow',
  golden,
  cases: () => [halfArithmetic(), conversions(), pixels(), ...[1, 2].map(program)],
};
