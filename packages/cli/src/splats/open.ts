/** From the command's input to a scene that is placed as the flags say. */
import { InputError } from '@isobit/ir';
import { openScene, openSplats, type SplatScene } from '@isobit/splats';
import { openLcc } from '@isobit/splats/lcc';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { SplatsFlags } from './flags.ts';
import type { Target } from './target.ts';

const LCC = /\.lcc$/i;
const MANIFEST = /^(lod-meta|meta|index)\.json$|\.lcc$/i;

/** A folder stands for its one scene. A file that only has a manifest's name does not count. */
async function manifestOf(path: string): Promise<string> {
  const names = (await readdir(path).catch(() => [])).filter((name) => MANIFEST.test(name));
  const paths = names.sort().map((name) => join(path, name));
  if (paths.length < 2) return paths[0] ?? path;
  const opened = await Promise.allSettled(
    paths.map((each) => (LCC.test(each) ? Promise.resolve() : openSplats(each))),
  );
  const scenes = paths.filter((_, k) => opened[k].status === 'fulfilled');
  if (scenes.length > 1)
    throw new InputError(`${path} holds several scenes: name one of ${scenes.join(', ')}`);
  return scenes[0] ?? path;
}

export async function openInput(
  input: string,
  flags: SplatsFlags,
  target: Target,
): Promise<{ given: SplatScene; isLcc: boolean }> {
  const { lod, findLods, level, environment, keepAxes } = flags;
  const file = await manifestOf(input);
  if (LCC.test(file)) {
    if (lod ?? environment)
      throw new InputError(`--${lod ? 'lod' : 'environment'} cannot be added to an LCC scene`);
    return { given: await openLcc(file), isLcc: true };
  }
  const lods = lod ?? (findLods && (!target.name || level) ? undefined : []);
  return { given: await openScene(file, { lods, environment, keepAxes }), isLcc: false };
}
