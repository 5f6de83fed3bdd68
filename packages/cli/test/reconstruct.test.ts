import { scanInput } from '@isobit/io/nufft/scan-input';
import { readCfl, readNpy, writeCfl, writeNpy, writeNpz } from '@isobit/npy';
import { decode } from 'fast-png';
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { directSum, relativeError } from '../../../conformance/src/oracles/direct-sum.ts';
import { commandLine } from './cli.ts';

const [ROWS, COLUMNS, SPOKES, READOUT] = [16, 12, 31, 32];
const listOf = (count, make) => Array.from({ length: count }, (_, at) => make(at)).flat();
const complex = (shape, numbers) => ({
  dtype: 'complex64',
  shape,
  data: Float32Array.from(numbers),
});

const cycles = listOf(SPOKES * READOUT, (at) => {
  const [angle, radius] = [
    (Math.PI * Math.floor(at / READOUT)) / SPOKES,
    (at % READOUT) / READOUT - 0.5,
  ];
  return [radius * Math.cos(angle), radius * Math.sin(angle)];
});
const byRows = (make) =>
  listOf(ROWS * COLUMNS, (at) =>
    make(Math.floor(at / COLUMNS) - ROWS / 2, (at % COLUMNS) - COLUMNS / 2),
  );
const byColumns = (make) =>
  listOf(ROWS * COLUMNS, (at) => make((at % ROWS) - ROWS / 2, Math.floor(at / ROWS) - COLUMNS / 2));
const body = (y, x) => Math.exp(-((y - 2) ** 2 + 2 * (x + 1) ** 2) / 9);
/** Their squared sizes add up to 1. */
const coils = [(y) => [Math.cos(0.7 + y / 12), 0], (y) => [0, Math.sin(0.7 + y / 12)]];
const samples = coils.flatMap((coil) => {
  const seen = byRows((y, x) => coil(y).map((part) => part * body(y, x)));
  return [
    ...directSum(
      byRows((y, x) => [2 * Math.PI * y, 2 * Math.PI * x]),
      seen,
      cycles,
      2,
      -1,
    ),
  ];
});
const truth = (y, x) => [body(y, x), 0];

function bartFiles(stem, sizes, numbers) {
  const { header, bytes } = writeCfl({ sizes, data: Float32Array.from(numbers) });
  return { [`${stem}.hdr`]: header, [`${stem}.cfl`]: bytes };
}

describe('the command', () => {
  const pixels = listOf(SPOKES * READOUT, (at) => [
    ROWS * cycles[2 * at],
    0,
    COLUMNS * cycles[2 * at + 1],
    0,
    0,
    0,
  ]);
  const { run, json, path } = commandLine({
    'scan.npz': writeNpz({
      traj: { dtype: 'float64', shape: [SPOKES, READOUT, 2], data: Float64Array.from(cycles) },
      kspace: complex([2, SPOKES, READOUT], samples),
    }),
    'maps.npy': writeNpy(complex([2, ROWS, COLUMNS], coils.flatMap(byRows))),
    ...bartFiles('traj', [3, READOUT, SPOKES], pixels),
    ...bartFiles('ksp', [1, READOUT, SPOKES, 2], samples),
    ...bartFiles('sens', [ROWS, COLUMNS, 1, 2], coils.flatMap(byColumns)),
    ...bartFiles(
      'seen',
      [ROWS, COLUMNS, 1, 2],
      coils.flatMap((coil) => byColumns((y, x) => coil(y).map((part) => part * body(y, x)))),
    ),
  });
  const cflAt = (stem) =>
    readCfl(readFileSync(path(`${stem}.hdr`), 'utf8'), readFileSync(path(`${stem}.cfl`)), stem);
  const fromArchive = ['reconstruct', '--points', 'scan.npz', '--samples', 'scan.npz:kspace'];

  test('estimates the units, the weights and the maps, and draws the image', () => {
    const report = json([...fromArchive, '--modes', '16,12', '--out', 'a.npy', '--png', 'a.png']);
    expect(report).toMatchObject({
      units: 'cycles',
      coils: 2,
      maps: 'estimated',
      weights: 'estimated',
      modes: [16, 12],
    });
    expect(report.residual).toBeLessThan(1e-3);
    const { shape, data } = readNpy(readFileSync(path('a.npy')));
    expect(shape).toEqual([ROWS, COLUMNS]);
    expect(relativeError(data, byRows(truth))).toBeLessThan(0.02);
    const picture = decode(readFileSync(path('a.png')));
    expect([picture.height, picture.width, picture.data.indexOf(255)]).toEqual([
      ROWS,
      COLUMNS,
      10 * COLUMNS + 5,
    ]);
  });

  test("takes BART's files, with maps, and stops by itself", () => {
    const files = [
      '--points',
      'traj',
      '--values',
      'ksp.cfl',
      '--maps',
      'sens.hdr',
      '--out',
      'b.cfl',
    ];
    const report = json(['reconstruct', ...files, '--iterations', '5000', '--weights', 'none']);
    expect(report).toMatchObject({
      units: 'pixels',
      maps: 'given',
      weights: 'none',
      converged: true,
    });
    expect(cflAt('b').sizes).toEqual([ROWS, COLUMNS]);
    expect(relativeError(cflAt('b').data, byColumns(truth))).toBeLessThan(2e-3);
  });

  test("nufft keeps BART's layout from images to samples", () => {
    json(['nufft', '--type', '2', '--points', 'traj', '--values', 'seen', '--out', 'c.cfl']);
    expect(cflAt('c').sizes).toEqual([1, READOUT, SPOKES, 2]);
    expect(relativeError(cflAt('c').data, samples)).toBeLessThan(2e-6);
  });

  test.each([
    [['--maps', 'maps.npy', '--out', 'scan.npz'], /it is also the input/],
    [['--maps', 'sens', '--out', 'sens.cfl'], /it is also the input/],
    [['--maps', 'maps.npy', '--out', 'd.nii'], /the formats are/],
    [['--maps', 'maps.npy', '--out', 'd.nrrd'], /the formats are/],
  ])('%j is refused', (flags, message) => {
    const { status, stderr } = run([...fromArchive, ...flags]);
    expect([status, stderr, existsSync(path('d.nii'))]).toEqual([
      2,
      expect.stringMatching(message),
      false,
    ]);
  });
});

describe('the shapes of the files', () => {
  const named = (array) => ({ name: 'a.npy', paths: [], ...array });
  const counting = (...shape) =>
    named({
      dtype: 'float64',
      shape,
      data: Float64Array.from(Array(shape.reduce((a, b) => a * b)).keys()),
    });
  const good = { points: [counting(5, 2)], samples: counting(5), modes: [4, 6], units: 'radians' };
  const reals = (values) => [...values.filter((_, at) => at % 2 === 0)];

  test('the coils may come last', () => {
    const scan = scanInput({
      ...good,
      samples: named(
        complex(
          [5, 2],
          listOf(10, (at) => [at, 0]),
        ),
      ),
      maps: counting(3, 4, 2),
      modes: undefined,
    });
    expect([scan.coils, scan.shape, reals(scan.samples)]).toEqual([
      2,
      [3, 4],
      [0, 2, 4, 6, 8, 1, 3, 5, 7, 9],
    ]);
    expect(reals(scan.sensitivities).slice(10, 14)).toEqual([20, 22, 1, 3]);
  });

  test('real arrays that end in 2 are real and imaginary parts, and not two coils', () => {
    const one = scanInput({ ...good, samples: counting(5, 2) });
    expect([one.coils, [...one.samples]]).toEqual([1, [...Array(10).keys()]]);
    const three = scanInput({ ...good, samples: counting(3, 5, 2), maps: counting(3, 4, 6, 2) });
    expect([three.coils, [...three.sensitivities]]).toEqual([3, [...Array(144).keys()]]);
  });

  test('points in pixels give the shape', () => {
    expect(scanInput({ ...good, modes: undefined, units: 'pixels' }).shape).toEqual([16, 18]);
  });

  test.each([
    [{ modes: undefined }, /give the image's shape with --modes/],
    [{ units: undefined }, /runs from 0 to 8: say with --units/],
    [{ samples: counting(2, 3, 5) }, /any coils on one axis/],
    [{ samples: { ...counting(2, 5), bartSizes: [1, 5, 1, 1, 1, 2] } }, /take one frame/],
    [{ maps: counting(2, 4, 6) }, /a map for each coil, of shape \(1, 4, 6\)/],
    [{ maps: counting(6, 4) }, /a map for each coil/],
    [{ weights: counting(4) }, /a weight for each point/],
    [{ weights: named(complex([5], Array(10).keys())) }, /real and not negative/],
  ])('%#: a mismatch is named', (changes, message) => {
    expect(() => scanInput({ ...good, ...changes })).toThrow(message);
  });
});
