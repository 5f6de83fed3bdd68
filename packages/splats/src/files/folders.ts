import { listFolder } from '#platform';
import { InputError } from '@isobit/ir';
import type { Folder } from '../platform/types.ts';
import { openBytes } from './bytes.ts';
import type { SplatSource } from './splat-file.ts';

export function folderOfMap(files: ReadonlyMap<string, SplatSource>): Folder {
  return {
    list: async (subfolder) =>
      [...files.keys()]
        .filter((name) => name.startsWith(subfolder))
        .map((name) => name.slice(subfolder.length).split('/')[0]),
    async open(name) {
      if (!files.has(name)) throw new InputError(`${name}: it is not among the files given`);
      return openBytes(files.get(name)!, name);
    },
  };
}

/** `path` is empty, or ends in a separator. */
const folderAtPath = (path: string): Folder => ({
  list: (subfolder) => listFolder(path + subfolder || '.'),
  async open(name) {
    if (name.split(/[/\\]/).includes('..') || /^([/\\]|\w+:)/.test(name))
      throw new InputError(`${name}: a scene's files must be inside its own folder`);
    return openBytes(path + name);
  },
});

/** The folder that `source` is in. Only a path knows its own; a `File`'s is what it is `among`. */
export function folderAround(source: SplatSource, among: Iterable<File> = []): Folder {
  if (typeof source === 'string') return folderAtPath(source.replace(/[^/\\]*$/, ''));
  const pathOf = (file: Partial<File>): string => file.webkitRelativePath || file.name || '';
  const root = pathOf(source as File).replace(/[^/]*$/, '');
  const inside = [...among].filter((file) => pathOf(file).startsWith(root));
  return folderOfMap(new Map(inside.map((file) => [pathOf(file).slice(root.length), file])));
}

/** The subfolder that the file `name` is in. */
export function folderOfFile(folder: Folder, name: string): Folder {
  const prefix = name.replace(/[^/]*$/, '');
  return {
    list: (subfolder) => folder.list(prefix + subfolder),
    open: (inner) => folder.open(prefix + inner),
  };
}
