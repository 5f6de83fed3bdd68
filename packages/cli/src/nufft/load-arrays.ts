/** What a flag names: a `.npy` file, arrays of a `.npz` archive, or BART's pair of files. */
import { InputError } from '@isobit/ir';
import { isNpz, openNpz, readCfl, readNpy, type Npz } from '@isobit/npy';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { note } from '../terminal.ts';
import { withoutOnes, type InputArray } from './arrays.ts';

/** The names that an archive's arrays usually have, in lower case. */
const USUAL_NAMES = {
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

const contentsOf = (path: string): Promise<Buffer> =>
  readFile(path).catch((error: Error) => {
    throw new InputError(`cannot read ${path}: ${error.message}`);
  });

/** The name of BART's files without an extension, if `path` has one of theirs. */
export const bartStem = (path: string): string | undefined => /^(.*)\.(cfl|hdr)$/is.exec(path)?.[1];

/** The header and the data, with extensions in the case that `path` has. */
export function bartPaths(path: string): [header: string, data: string] {
  const stem = bartStem(path) ?? path;
  return /\.(CFL|HDR)$/.test(path)
    ? [`${stem}.HDR`, `${stem}.CFL`]
    : [`${stem}.hdr`, `${stem}.cfl`];
}

async function loadCfl(path: string): Promise<InputArray> {
  const paths = bartPaths(path);
  const header = new TextDecoder().decode(await contentsOf(paths[0]));
  const { sizes, data } = readCfl(header, await contentsOf(paths[1]), bartStem(path) ?? path);
  const shape = withoutOnes(sizes).toReversed();
  return { name: paths[1], paths, dtype: 'complex64', shape, data, bartSizes: sizes };
}

function usualMembers({ names }: Npz, path: string, role: Role): readonly string[] {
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

async function loadFile(
  path: string,
  role: Role,
  members?: readonly string[],
): Promise<InputArray[]> {
  const isBart = bartStem(path) !== undefined || (!existsSync(path) && existsSync(`${path}.hdr`));
  const bytes = isBart ? undefined : await contentsOf(path);
  if (bytes && isNpz(bytes)) {
    const archive = openNpz(bytes, path);
    return (members ?? usualMembers(archive, path, role)).map((member) =>
      Object.assign(archive.read(member), { name: `${path}:${member}`, paths: [path] }),
    );
  }
  if (members)
    throw new InputError(`${path} is not a .npz archive, so it has no array "${members[0]}"`);
  return [bytes ? { name: path, paths: [path], ...readNpy(bytes, path) } : await loadCfl(path)];
}

const isPresent = (path: string): boolean => existsSync(path) || existsSync(`${path}.hdr`);

/** `FILE`, `FILE:NAME,NAME` or a list of those with commas. A file's own name may hold either sign. */
async function loadNamed(text: string, role: Role): Promise<InputArray[]> {
  if (isPresent(text)) return loadFile(text, role);
  const [, path, members] = /^(.+):([^:]+)$/s.exec(text) ?? [];
  if (path && isPresent(path) && !/\.(np[yz]|cfl|hdr)$/i.test(members))
    return loadFile(
      path,
      role,
      members.split(',').map((name) => name.trim()),
    );
  const parts = text.split(/\s*,\s*/);
  const isList =
    parts.length > 1 &&
    parts.some((part) => isPresent(part.replace(/:[^:]+$/, '')) || isPresent(part));
  return isList ? loadArrays(parts, role) : loadFile(text, role);
}

export async function loadArrays(texts: readonly string[], role: Role): Promise<InputArray[]> {
  const arrays: InputArray[] = [];
  for (const text of texts) arrays.push(...(await loadNamed(text, role)));
  return arrays;
}

export async function loadOneArray(text: string, role: Role): Promise<InputArray> {
  const arrays = await loadNamed(text, role);
  if (arrays.length > 1)
    throw new InputError(`${text}: expected one array of ${role}, not ${arrays.length}`);
  return arrays[0];
}
