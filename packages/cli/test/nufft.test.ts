import { nufftInput as inputOf } from '@isobit/io/nufft/input';
import { readNpy, writeNpy, writeNpz } from '@isobit/npy';
import { decode } from 'fast-png';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  modeFrequencies,
  periodicSum,
  preciseSum,
  relativeError,
} from '../../../conformance/src/oracles/direct-sum.ts';
import { loadArrays } from '../src/nufft/load-arrays.ts';
import { commandLine } from './cli.ts';

const HOLDERS = {
  int64: BigInt64Array,
  uint8: Uint8Array,
  float32: Float32Array,
  complex64: Float32Array,
};

function array(dtype, shape, numbers) {
  const count = shape.reduce((a, b) => a * b, dtype.startsWith('complex') ? 2 : 1);
  const data = (HOLDERS[dtype] ?? Float64Array).from(numbers ?? Array(count).keys());
  return { name: 'a.npy', dtype, shape, data };
}
const real = (...shape) => array('float64', shape);
const nufftInput = ({ points, targets, ...files }) =>
  inputOf({ precision: 'single', ...files, points: [points].flat(), targets: [targets].flat() });
const axesOf = ({ points }) => points.map((axis) => [...axis]);

describe('the shapes of the files', () => {
  test.each([
    [1, [5], [5], [4], [], [4]],
    [1, [5, 1], [5, 1], [4], [], [4]],
    [1, [5, 2], [3, 5], [4, 6], [3], [4, 6]],
    [1, [4, 5, 2], [3, 20], [4, 6], [3], [4, 6]],
    [1, [4, 5, 2], [4, 5], [4, 6], [], [4, 6]],
    [1, [], [], [4], [], [4]],
    [1, [0, 3], [0], [1, 2, 3], [], [1, 2, 3]],
    [2, [5, 2], [7, 3, 4], undefined, [7], [5]],
    [2, [4, 5, 3], [2, 3, 4], [2, 3, 4], [], [4, 5]],
    [2, [5], [6, 1], [6], [], [5]],
  ])('type %d with points %j and values %j', (type, points, values, modes, batchShape, shape) => {
    const files = { type, points: real(...points), values: real(...values), modes };
    expect(nufftInput(files)).toMatchObject({ batchShape, shape });
  });

  test.each([
    ['columns', array('float64', [4, 2], [0, 4, 1, 5, 2, 6, 3, 7])],
    ['rows', real(2, 4)],
    ['complex numbers', array('complex64', [4], [0, 4, 1, 5, 2, 6, 3, 7])],
    ['separate axes', [real(4), array('uint8', [4, 1], [4, 5, 6, 7])]],
    ['rows with a third of zeros', array('float32', [3, 4], [0, 1, 2, 3, 4, 5, 6, 7, 0, 0, 0, 0])],
    [
      'rows stored as complex',
      array(
        'complex64',
        [2, 4],
        [0, 1, 2, 3, 4, 5, 6, 7].flatMap((x) => [x, 0]),
      ),
    ],
  ])('points may be %s', (_form, points) => {
    const { problem } = nufftInput({ type: 1, points, values: real(4), modes: [3, 3] });
    expect(axesOf(problem)).toEqual([
      [0, 1, 2, 3],
      [4, 5, 6, 7],
    ]);
  });

  test.each([
    [3, undefined],
    [0.5, 'cycles'],
    [16, 'pixels'],
    [900, undefined],
  ])('points within ±%s look like %s', (reach, otherUnits) => {
    const files = {
      type: 1,
      points: array('float64', [2], [-reach, reach]),
      values: real(2),
      modes: [32],
    };
    expect(nufftInput(files)).toMatchObject({ problem: { units: 'radians' }, otherUnits });
    expect(nufftInput({ ...files, units: 'radians' }).otherUnits).toBeUndefined();
  });

  test('integers are numbers, and real values have no imaginary part', () => {
    const [points, values] = [array('int64', [2], [-3n, 4n]), array('uint8', [2], [255, 7])];
    const input = nufftInput({ type: 1, points, values, modes: [3] });
    expect([...axesOf(input.problem), [...input.values]]).toEqual([
      [-3, 4],
      [255, 0, 7, 0],
    ]);
  });

  test.each([
    [{ values: real(10) }, /5 points but a.npy has shape \(10,\)/],
    [{ values: real(5, 2) }, /or \(B, 5\) for a batch/],
    [{ points: real(5, 4) }, /D from 1 to 3/],
    [{ points: [real(5), array('complex64', [5])] }, /is complex/],
    [{ points: [real(5), real(6)] }, /axes of one shape/],
    [{ points: { ...real(2, 5, 3), bartSizes: [3, 5, 1, 1, 2] } }, /a trajectory for each frame/],
    [{ modes: [4] }, /are 2D, but --modes 4 is 1D/],
    [{ points: array('float32', [2, 2], [0, 0, NaN, 0]) }, /element \[1, 0\] is NaN/],
    [{ values: array('complex128', [2], [0, 0, 0, 1e300]) }, /element \[1\] is 1e\+300, too large/],
    [{ values: array('float64', [2], [1e-60, 0]) }, /too small for single precision/],
    [{ type: 2, values: real(6, 4) }, /does not end with --modes 4,6/],
    [{ type: 2, values: real(6), modes: undefined }, /an axis of modes for each/],
    [
      { type: 2, points: real(5), values: real(6, 1), modes: undefined },
      /--modes 6 if that is one/,
    ],
    [{ type: 3, targets: real(7), modes: undefined }, /those of a.npy are 1D/],
  ])('%#: a mismatch is named', (changes, message) => {
    const files = { type: 1, points: real(5, 2), values: real(5), modes: [4, 6], ...changes };
    expect(() => nufftInput(files)).toThrow(message);
  });
});

describe('the command', () => {
  const points = array('float64', [3, 2], [0.1, -2, 3, 1000, -0.5, 0.25]);
  const values = array('complex64', [2, 3]);
  const { run, json, path } = commandLine({
    'x.npy': writeNpy(points),
    'c.npy': writeNpy(values),
    'doubles.npy': writeNpy(array('float64', [3], [0.1, -1e200, 1e199])),
    'kept.npy': 'earlier',
    'a,b:c.npy': writeNpy(real(7)),
    'named.npz': writeNpz({ KY: real(1), KX: real(2), data: real(3) }),
    'unnamed.npz': writeNpz({ arr_0: real(4), arr_1: real(5) }),
  });
  const args = ['nufft', '--type', '1', '--points', 'x.npy', '--values', 'c.npy'];

  test.each([
    [['a,b:c.npy'], [7]],
    [['named.npz'], [2, 1]],
    [['unnamed.npz:arr_1,arr_0'], [5, 4]],
    [
      ['named.npz:data', 'x.npy'],
      [3, 3],
    ],
  ])('%j names arrays of lengths %j', async (names, lengths) => {
    for (const texts of [names.map(path), [names.map(path).join(',')]])
      expect((await loadArrays(texts, 'points')).map(({ shape }) => shape[0])).toEqual(lengths);
  });

  test('an archive with no telling names asks for one', () =>
    expect(loadArrays([path('unnamed.npz')], 'points')).rejects.toThrow(
      /holds arr_0, arr_1: say which/,
    ));

  test('writes a batch, its picture and its digest, and warns of a hopeless tolerance', () => {
    const flags = ['--modes', '4,5', '--sign', '-1', '--eps', '1e-12', '--png', 'f.png'];
    const report = json([...args, ...flags, '--out', 'f.npy']);
    const { dtype, shape, data } = readNpy(readFileSync(path('f.npy')));
    expect([dtype, shape]).toEqual(['complex64', [2, 4, 5]]);
    const expected = [0, 6].flatMap((first) => [
      ...periodicSum(1, points.data, values.data.subarray(first, first + 6), [4, 5], -1),
    ]);
    expect(relativeError(data, expected)).toBeLessThan(6e-7);
    expect(report).toMatchObject({
      backend: 'cpu',
      digest: createHash('sha256').update(data).digest('hex'),
      points: 3,
      modes: [4, 5],
      warnings: [expect.stringContaining('about 3e-7')],
    });
    const picture = decode(readFileSync(path('f.png')));
    expect([picture.height, picture.width, Math.max(...picture.data)]).toEqual([4, 5, 255]);
  });

  test('doubles stay doubles below a tolerance of 1e-6', () => {
    const doubles = [...args, '--values', 'doubles.npy', '--modes', '4,5', '--out', 'd.npy'];
    expect(json([...doubles, '--eps', '1e-13'])).toMatchObject({
      dtype: 'complex128',
      warnings: [],
    });
    const { dtype, data } = readNpy(readFileSync(path('d.npy')));
    const expected = preciseSum(points.data, [0, 0, -1, 0, 0.1, 0], modeFrequencies([4, 5]), 2, 1);
    expect(dtype).toBe('complex128');
    expect(
      relativeError(
        data.map((x) => x / 1e200),
        expected,
      ),
    ).toBeLessThan(1e-13);
    expect(run(doubles).stderr).toMatch(/too large for single precision/);
  });

  test.each([
    [[], /needs --modes/],
    [['--modes', '4,0'], /whole numbers from 1 up/],
    [
      ['--modes', '4,5', '--values', 'kept.npy', '--out', 'f.npy'],
      /kept.npy: expected a .npy file/,
    ],
    [['--modes', '90000,90000'], /past the memory limit/],
  ])('%j is refused and loses nothing', (flags, message) => {
    const { status, stderr } = run([...args, '--out', 'kept.npy', ...flags]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(readFileSync(path('kept.npy'), 'utf8')).toBe('earlier');
  });
});
