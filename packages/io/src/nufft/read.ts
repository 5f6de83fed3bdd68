/** The arrays in a `.npy` file, a `.npz` archive, or BART's pair of files. */
import { InputError } from '@isobit/ir';
import { isNpz, openNpz, readCfl, type Npz } from '@isobit/npy';
import type { Note } from '../host.ts';
import { namedArray } from '../named-array.ts';
import { withoutOnes, type InputArray } from './arrays.ts';

/** The names that an archive's arrays usually have, in lower case. */
export const USUAL_NAMES = {
  points: [
    'points',
    'traj',
    'trajectory',
    'ktraj',
    'coord',
    'coords',
    'kx,ky,kz',
    'kx,ky',
    'x,y,z',
    'x,y',
  ],
  targets: ['targets', 's,t,u', 's,t'],
  values: ['values', 'samples', 'kspace', 'ksp', 'kdata', 'data'],
  maps: ['maps', 'smaps', 'mps', 'sens', 'sensitivities'],
  weights: ['weights', 'dcf', 'density'],
};

export type Role = keyof typeof USUAL_NAMES;

/** The name of BART's files without an extension, if `path` has one of theirs. */
export const bartStem = (path: string): string | undefined => /^(.*)\.(cfl|hdr)$/is.exec(path)?.[1];

export function bartArray(
  paths: readonly [header: string, data: string],
  header: Uint8Array,
  bytes: Uint8Array,
): InputArray {
  const { sizes, data } = readCfl(new TextDecoder().decode(header), bytes, bartStem(paths[1])!);
  const shape = withoutOnes(sizes).toReversed();
  return { name: paths[1], paths, dtype: 'complex64', shape, data, bartSizes: sizes };
}

function usualMembers({ names }: Npz, path: string, role: Role, note: Note): readonly string[] {
  if (names.length === 1) return names;
  const named = (usual: string): string | undefined =>
    names.find((name) => name.toLowerCase() === usual);
  const found = USUAL_NAMES[role]
    .map((usual) => usual.split(',').map(named))
    .filter((members): members is string[] => !members.includes(undefined));
  // Two axes are found wherever three are.
  if (found.length === 0 || found.some(([first]) => first !== found[0][0])) {
    throw new InputError(
      `${path} holds ${names.join(', ')}: say which has the ${role}, as in ${path}:${names[0]}`,
    );
  }
  note(`taking the ${role} from ${path}:${found[0].join(',')}`);
  return found[0];
}

/** Of an archive, these `members`, or else those that usually have the role. */
export function numpyArrays(
  bytes: Uint8Array,
  path: string,
  role: Role,
  note: Note,
  members?: readonly string[],
): InputArray[] {
  if (!isNpz(bytes)) return [{ ...namedArray(bytes, path), paths: [path] }];
  const archive = openNpz(bytes, path);
  return (members ?? usualMembers(archive, path, role, note)).map((member) =>
    Object.assign(archive.read(member), { name: `${path}:${member}`, paths: [path] }),
  );
}
