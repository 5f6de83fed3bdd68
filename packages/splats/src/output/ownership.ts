import { InputError } from '@isobit/ir';
import { readJson, type Json } from '../files/json.ts';
import type { Folder } from '../platform/types.ts';

/** A format whose scene is several files. */
export interface SceneKind {
  readonly manifest: string;
  /** Names that a reader takes as part of the scene, whether or not they were written with it. */
  readonly reserved?: readonly string[];
  /** The other files of the scene that `manifest` describes. Undefined if it describes none. */
  listed(manifest: Json, folder: Folder): Promise<string[] | undefined> | string[] | undefined;
}

/** Tells an earlier scene's files, which may be replaced, from the user's own. */
export class Ownership {
  readonly #folder: Folder;
  readonly #shown: string;
  readonly #earlier = new Set<string>();
  readonly #spellings = new Map<string, Map<string, string[]>>();

  private constructor(folder: Folder, shown: string) {
    this.#folder = folder;
    this.#shown = shown;
  }

  static async of(folder: Folder, kind: SceneKind, shown: string): Promise<Ownership> {
    const ownership = new Ownership(folder, shown);
    const manifest = await ownership.#find(kind.manifest);
    const listed = manifest && (await listedBy(manifest, folder, kind));
    for (const name of listed ? [manifest, ...listed] : []) {
      const found = await ownership.#find(name);
      if (found) ownership.#earlier.add(found);
    }
    for (const name of [kind.manifest, ...(kind.reserved ?? [])]) await ownership.claim(name);
    return ownership;
  }

  /** The manifest is first. */
  get earlier(): string[] {
    return [...this.#earlier];
  }

  /** Refuses a name that a file of the user's has, in any letter case. */
  async claim(name: string): Promise<void> {
    const foreign = (await this.#spellingsOf(name)).find((each) => !this.#earlier.has(each));
    if (foreign === undefined) return;
    throw new InputError(
      `cannot write to ${this.#shown}: it has a ${foreign} that belongs to no earlier scene; ` +
        'move that file, or choose another folder',
    );
  }

  async #find(name: string): Promise<string | undefined> {
    const spellings = await this.#spellingsOf(name);
    return spellings.includes(name) ? name : spellings[0];
  }

  async #spellingsOf(name: string): Promise<string[]> {
    const subfolder = name.slice(0, name.lastIndexOf('/') + 1);
    let known = this.#spellings.get(subfolder);
    if (!known) {
      this.#spellings.set(subfolder, (known = new Map()));
      for (const entry of await this.#folder.list(subfolder)) {
        const key = (subfolder + entry).toLowerCase();
        known.set(key, [...(known.get(key) ?? []), subfolder + entry]);
      }
    }
    return known.get(name.toLowerCase()) ?? [];
  }
}

/** A file that cannot be read as a manifest is the user's. */
async function listedBy(
  manifest: string,
  folder: Folder,
  kind: SceneKind,
): Promise<string[] | undefined> {
  try {
    return await kind.listed(await readJson(await folder.open(manifest)), folder);
  } catch {
    return undefined;
  }
}
