/** What is built on doubles. The cases are small, since a GPU computes doubles with integers. */
import { f64 } from '@isobit/engine';
import { input, kernel, output, pow, sin, type Value } from '@isobit/ir';
import { nufft } from '@isobit/nufft';
import { reduce } from '@isobit/primitives';
import golden from '../../golden/doubles.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { modeFrequencies, preciseSum, relativeError } from '../oracles/direct-sum.ts';
import { ulpsFrom } from '../oracles/long-maths.ts';
import { defineCase, type Area, type Case } from '../suite/case.ts';
import { treeTotal } from './primitives-oracles.ts';

type Double = Value<'f64'>;

const draw = (seed: number, length: number, radius = 1): Float64Array =>
  Float64Array.from(new Dice(seed).words(length), (word) => radius * (word / 0x7fffffff - 1));

function mathsCase(
  name: string,
  body: (x: Double, y: Double) => Double,
  x: Float64Array,
  y: Float64Array,
): Case {
  return defineCase({
    name,
    async run(engine) {
      const parameters = { x: input(f64), y: input(f64), results: output(f64) };
      const mapped = kernel(`${name}OfDoubles`, parameters, (given, i) => ({
        results: body(given.x.at(i), given.y.at(i)),
      }));
      const { results } = engine.run(mapped, x.length, {
        x: engine.buffer(x),
        y: engine.buffer(y),
      });
      return { results: await results.read() };
    },
    check: ({ results }) =>
      x.forEach((first, at) => {
        const ulps = ulpsFrom(name, results[at], first, y[at]);
        if (!(ulps <= 1)) throw new Error(`${name}(${first}, ${y[at]}) is ${ulps} ulp out`);
      }),
  });
}

function primitivesCase(): Case {
  const values = draw(3, 300).map((x, k) => x / (1 + k * k * k));
  const addition = { identity: 0, combine: (a: number, b: number) => a + b };
  return defineCase({
    name: 'a sum',
    run: async (engine) => ({ sum: await reduce(engine, engine.buffer(values)).read() }),
    expected: () => ({ sum: Float64Array.of(treeTotal(values, addition)) }),
  });
}

function nufftCase(): Case {
  const [points, values, modes, tolerance] = [draw(4, 20, 1000), draw(5, 40), [7], 1e-7];
  return defineCase({
    name: 'a non-uniform FFT',
    run: async (engine) => ({
      modes: await nufft(engine, { type: 1, points, values, modes }, { tolerance }),
    }),
    check(outputs) {
      const error = relativeError(
        outputs.modes,
        preciseSum(points, values, modeFrequencies(modes), 1, 1),
      );
      if (!(error <= tolerance)) throw new Error(`the relative error is ${error}`);
    },
  });
}

export const doubles: Area = {
  name: 'doubles',
  golden,

  cases() {
    const x = Float64Array.of(5e-324, 1e-9, Math.PI, 1e22, 1.7e308, ...draw(1, 27, 40));
    const y = Float64Array.of(0.999, 33.3, -640, 0.5, -1, ...draw(2, 27, 90));
    return [
      mathsCase('sin', (angle) => sin(angle), x, y),
      mathsCase('pow', pow, x.map(Math.abs), y),

      primitivesCase(),
      nufftCase(),
    ];
  },
};
