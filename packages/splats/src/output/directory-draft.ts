/** A draft in a browser's directory handle, where files cannot be renamed and so are copied. */
import { openBytes } from '../files/bytes.ts';
import type { Draft } from '../platform/types.ts';

type Directory = FileSystemDirectoryHandle;

const STAGING = /^isobit-draft-\w+$/;
/** Once this is in the staging folder, the draft is complete and only has to be copied. */
const JOURNAL = 'journal.json';

async function parentOf(root: Directory, name: string, create = false): Promise<Directory> {
  let parent = root;
  for (const part of name.split('/').slice(0, -1))
    parent = await parent.getDirectoryHandle(part, { create });
  return parent;
}

const leafOf = (name: string): string => name.slice(name.lastIndexOf('/') + 1);

const handleOf = async (
  root: Directory,
  name: string,
  create = false,
): Promise<FileSystemFileHandle> =>
  (await parentOf(root, name, create)).getFileHandle(leafOf(name), { create });

const fileOf = async (root: Directory, name: string): Promise<File> =>
  (await handleOf(root, name)).getFile();

async function put(root: Directory, name: string, content: Blob | string): Promise<void> {
  const stream = await (await handleOf(root, name, true)).createWritable();
  await stream.write(content);
  await stream.close();
}

async function namesIn(directory: Directory): Promise<string[]> {
  const names = [];
  for await (const name of directory.keys()) names.push(name);
  return names;
}

function unlessMissing(error: DOMException): undefined {
  if (error.name !== 'NotFoundError') throw error;
}

/** Does what the journal says, if there is one. It may be stopped, and run again. */
async function conclude(target: Directory, staging: Directory): Promise<void> {
  const text = await (await fileOf(staging, JOURNAL).catch(unlessMissing))?.text();
  const [earlier, names]: string[][] = text ? JSON.parse(text) : [[], []];
  for (const name of earlier) {
    await parentOf(target, name)
      .then((parent) => parent.removeEntry(leafOf(name)))
      .catch(unlessMissing);
  }
  for (const name of names) await put(target, name, await fileOf(staging, `new/${name}`));
  await staging.removeEntry(JOURNAL).catch(unlessMissing);
  await target.removeEntry(staging.name, { recursive: true });
}

/** The staging folders that this page is filling. */
const live = /* @__PURE__ */ new Set<string>();

export async function draftInDirectory(target: Directory): Promise<Draft> {
  for (const name of await namesIn(target))
    if (STAGING.test(name) && !live.has(name))
      await conclude(target, await target.getDirectoryHandle(name));

  const stagingName = `isobit-draft-${crypto.getRandomValues(new Uint32Array(2)).join('_')}`;
  live.add(stagingName);
  const staging = await target.getDirectoryHandle(stagingName, { create: true });
  const names: string[] = [];
  const open = new Map<string, FileSystemWritableFileStream>();
  let isCommitted = false;
  return {
    target: {
      list: async (subfolder) =>
        (await parentOf(target, subfolder).then(namesIn, unlessMissing)) ?? [],
      open: async (name) => openBytes(await fileOf(target, name)),
    },
    async create(name, size) {
      names.push(name);
      open.set(name, await (await handleOf(staging, `new/${name}`, true)).createWritable());
      await open.get(name)!.truncate(size);
    },
    write: (name, position, pieces) =>
      open.get(name)!.write({ type: 'write', position, data: new Blob([...pieces] as BlobPart[]) }),
    async finish(name) {
      await open.get(name)?.close();
      open.delete(name);
      return openBytes(await fileOf(staging, `new/${name}`));
    },
    async commit(earlier) {
      await put(staging, JOURNAL, JSON.stringify([earlier, names]));
      isCommitted = true;
      await conclude(target, staging);
    },
    async close() {
      live.delete(stagingName);
      await Promise.allSettled([...open.values()].map((stream) => stream.abort()));
      if (!isCommitted) await target.removeEntry(stagingName, { recursive: true });
    },
  };
}
