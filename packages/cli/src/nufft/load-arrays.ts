/** What a flag names: a `.npy` file, arrays of a `.npz` archive, or BART's pair of files. */
import type { InputArray } from '@isobit/io/nufft/arrays';
import { bartArray, bartStem, numpyArrays, type Role } from '@isobit/io/nufft/read';
import { InputError } from '@isobit/ir';
import { isNpz } from '@isobit/npy';
import { existsSync } from 'node:fs';
import { readInput } from '../input-file.ts';
import { note } from '../terminal.ts';

/** The header and the data, with extensions in the case that `path` has. */
export function bartPaths(path: string): [header: string, data: string] {
  const stem = bartStem(path) ?? path;
  return /\.(CFL|HDR)$/.test(path)
    ? [`${stem}.HDR`, `${stem}.CFL`]
    : [`${stem}.hdr`, `${stem}.cfl`];
}

async function loadCfl(path: string): Promise<InputArray> {
  const paths = bartPaths(path);
  return bartArray(paths, await readInput(paths[0]), await readInput(paths[1]));
}

async function loadFile(
  path: string,
  role: Role,
  members?: readonly string[],
): Promise<InputArray[]> {
  const isBart = bartStem(path) !== undefined || (!existsSync(path) && existsSync(`${path}.hdr`));
  const bytes = isBart ? undefined : await readInput(path);
  if (members && !(bytes && isNpz(bytes)))
    throw new InputError(`${path} is not a .npz archive, so it has no array "${members[0]}"`);
  return bytes ? numpyArrays(bytes, path, role, note, members) : [await loadCfl(path)];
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
