import type { Note } from '@isobit/io/host';
import type { InputArray } from '@isobit/io/nufft/arrays';
import { modesIn } from '@isobit/io/nufft/points';
import { bartArray, bartStem, numpyArrays, type Role } from '@isobit/io/nufft/read';
import { scanInput, type ScanInput } from '@isobit/io/nufft/scan-input';
import { InputError } from '@isobit/ir';
import { bytesIn } from '../state/input.ts';
import type { MriSettings } from './fields.ts';

async function arraysIn(files: readonly File[], role: Role, note: Note): Promise<InputArray[]> {
  const arrays: InputArray[] = [];
  for (const file of files) {
    const stem = bartStem(file.name);
    if (stem === undefined) {
      arrays.push(...numpyArrays(await bytesIn(file), file.name, role, note));
      continue;
    }
    const [header, data] = [/hdr$/i, /cfl$/i].map((ending) =>
      files.find(({ name }) => bartStem(name) === stem && ending.test(name)),
    );
    if (!header || !data) throw new InputError(`open ${stem}.cfl and ${stem}.hdr together`);
    if (file === data)
      arrays.push(bartArray([header.name, data.name], await bytesIn(header), await bytesIn(data)));
  }
  return arrays;
}

export async function readScan(settings: MriSettings, note: Note): Promise<ScanInput> {
  const one = async (
    label: string,
    files: readonly File[],
    role: Role,
  ): Promise<InputArray | undefined> => {
    const arrays = await arraysIn(files, role, note);
    if (arrays.length < 2) return arrays[0];
    throw new InputError(
      `“${label}” takes one array: choose among ${arrays.map(({ name }) => name).join(', ')}`,
    );
  };
  const modes = settings.modes === undefined ? undefined : modesIn(settings.modes);
  if (settings.modes !== undefined && !modes)
    throw new InputError('Image size: expected one to three whole numbers, such as 256,256');
  if (settings.weighting === 'none' && settings.weights.length > 0)
    throw new InputError('“Density weights” is none, but “Weights” has a file: clear one of them');
  return scanInput({
    points: await arraysIn(settings.points, 'points', note),
    samples: (await one('Samples', settings.samples, 'values'))!,
    weights: await one('Weights', settings.weights, 'weights'),
    maps: await one('Coil maps', settings.maps, 'maps'),
    units: settings.units,
    modes,
    usualModes(axes) {
      const usual = Array<number>(axes).fill(axes === 3 ? 64 : 256);
      note(`the files do not give an “Image size”, so it is taken as ${usual.join(' × ')}`);
      return usual;
    },
  });
}
