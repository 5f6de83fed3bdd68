import type { Note } from '@isobit/io/host';
import { SPLAT_PHASES } from '@isobit/io/splats/phases';
import { InputError } from '@isobit/ir';
import { islands } from '@isobit/samples';
import { openScene, type SogOptions, type SplatScene } from '@isobit/splats';
import { openLcc } from '@isobit/splats/lcc';
import { counted } from '../state/phrases.ts';
import type { Progress, Request } from '../worker/job.ts';
import type { SplatsSettings } from './fields.ts';
import { folderOf, sceneNames } from './scene-files.ts';

export async function sceneOf(
  { files, settings }: Request<SplatsSettings>,
  note: Note,
): Promise<SplatScene> {
  if (files.length === 0) return { lods: [islands()] };
  const {
    scene: name,
    keepAxes,
    environment: [environment],
  } = settings;
  const others = sceneNames(files.map((file) => file.name)).filter((each) => each !== name);
  if (others.length > 0)
    note(
      `not shown: ${counted(others.length, 'other scene')}, such as ${others[0]}; “Scene” chooses one`,
    );
  const { length } = folderOf(name);
  const among = files
    .filter((each) => each.name.startsWith(folderOf(name)))
    .map((each) => new File([each], each.name.slice(length)));
  const file = among.find((each) => each.name === name.slice(length))!;
  if (!/\.lcc$/i.test(name)) return openScene(file, { among, environment, keepAxes });
  if (environment) throw new InputError('a “Background” cannot be added to an LCC scene');
  return openLcc(among.filter((each) => !folderOf(each.name)));
}

export const reporter =
  (progress: Progress): SogOptions['onProgress'] =>
  ({ phase, done, total }) =>
    progress(
      `${SPLAT_PHASES[phase]}…`.replace(/./, (first) => first.toUpperCase()),
      done / total,
    );
