import { MOST_LODS, UP_AXES } from '@isobit/splats';
import type { Fields, Settings } from '../state/fields.ts';
import type { Input } from '../state/input.ts';
import { sceneNames } from './scene-files.ts';

// oxlint-disable-next-line typescript/explicit-function-return-type -- The settings' types come from it.
export function splatsFields({ files }: Input) {
  const isSample = files.length === 0;
  const scenes = sceneNames(files.map(({ name }) => name));
  const more = { group: 'Background, axes and harmonics', isHidden: isSample };
  return {
    scene: {
      label: 'Scene',
      kind: 'menu',
      choices: scenes,
      initial: scenes[0],
      isHidden: scenes.length < 2,
    },
    up: { label: 'Up axis', flag: 'up', kind: 'menu', choices: UP_AXES, hint: 'as it is' },
    cellSize: { label: 'Cell size', kind: 'number', min: 1e-6 },
    lodCount: {
      label: 'Levels',
      kind: 'whole',
      min: 1,
      max: MOST_LODS,
      initial: isSample ? '4' : undefined,
    },
    environment: { label: 'Background', kind: 'files', ...more },
    keepAxes: { label: "Keep SPZ's and glTF's axes", kind: 'check', ...more },
    sh: { label: 'Save harmonics', kind: 'check', initial: 'yes', ...more },
  } as const satisfies Fields;
}

export type SplatsSettings = Settings<ReturnType<typeof splatsFields>>;

export const SPLAT_FILES = {
  'scene.sog': 'SOG (.sog)',
  'scene.spz': 'SPZ (.spz)',
  'scene.compressed.ply': 'Compressed PLY (.ply)',
  'scene.ply': 'PLY (.ply)',
  'cells-sog.zip': 'Cells as streamed SOG (.zip)',
  'cells-ply.zip': 'Cells as PLY tiles (.zip)',
  'cells-lcc.zip': 'Cells as LCC (.zip)',
  'cells.png': 'Map of the cells (.png)',
};
