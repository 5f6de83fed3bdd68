import { UNITS } from '@isobit/nufft';
import type { Fields, Settings } from '../state/fields.ts';
import type { Input } from '../state/input.ts';

export const ALREADY_WEIGHTED = 'already in the samples';

// oxlint-disable-next-line typescript/explicit-function-return-type -- The settings' types come from it.
export function mriFields({ files, values }: Input) {
  const isSample = files.length === 0;
  const isSolved = values.weighting !== ALREADY_WEIGHTED;
  const file = { kind: 'files', multiple: true, isHidden: isSample } as const;
  const more = { group: 'Weights, coils and regularisation', isHidden: isSample || !isSolved };
  return {
    side: {
      label: 'Pixels',
      kind: 'whole',
      min: 8,
      max: 1024,
      initial: '256',
      isHidden: !isSample,
    },
    spokes: {
      label: 'Spokes',
      kind: 'whole',
      min: 1,
      max: 2000,
      initial: '233',
      isHidden: !isSample,
    },
    points: { label: 'Points', ...file },
    samples: { label: 'Samples', ...file },
    modes: { label: 'Image size', flag: 'modes', kind: 'text', isHidden: isSample },
    units: { label: 'Units', flag: 'units', kind: 'menu', choices: UNITS, isHidden: isSample },
    weighting: {
      label: 'Density weights',
      kind: 'menu',
      choices: [ALREADY_WEIGHTED, 'none'],
      isHidden: isSample,
    },
    iterations: { label: 'Iterations', kind: 'whole', min: 1, initial: '20', isHidden: !isSolved },
    weights: { label: 'Weights', ...file, ...more },
    maps: { label: 'Coil maps', ...file, ...more },
    regularisation: { label: 'Regularisation', kind: 'number', min: 0, initial: '0', ...more },
  } as const satisfies Fields;
}

export type MriSettings = Settings<ReturnType<typeof mriFields>>;

export const IMAGE_FILES = {
  'image.npy': 'Complex image (.npy)',
  'image.npz': 'Complex image (.npz)',
  'image.zip': 'Complex image for BART (.cfl, zipped)',
  'image.png': 'Magnitude (.png)',
};
