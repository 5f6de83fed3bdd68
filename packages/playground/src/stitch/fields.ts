import { startCorners, tileOrders } from '@isobit/stitch';
import type { Fields, Settings } from '../state/fields.ts';
import type { Input } from '../state/input.ts';

// oxlint-disable-next-line typescript/explicit-function-return-type -- The settings' types come from it.
export function stitchFields({ files }: Input) {
  const grid = { group: 'How the tiles are laid out', isHidden: files.length === 0 };
  return {
    flatField: { label: 'Even out the shading', kind: 'check' },
    rows: { label: 'Rows', flag: 'rows', kind: 'whole', min: 1, ...grid },
    columns: { label: 'Columns', flag: 'cols', kind: 'whole', min: 1, ...grid },
    order: { label: 'Order', flag: 'order', kind: 'menu', choices: tileOrders, ...grid },
    snake: { label: 'Snake', flag: 'snake', kind: 'answer', ...grid },
    start: { label: 'First tile', flag: 'start', kind: 'menu', choices: startCorners, ...grid },
    pattern: {
      label: 'Name pattern',
      flag: 'pattern',
      kind: 'text',
      hint: 'r{row}_c{col}.tif',
      ...grid,
    },
    overlap: { label: 'Overlap in %', flag: 'overlap', kind: 'number', min: 0, max: 99, ...grid },
    channel: { label: 'Channel', flag: 'channel', kind: 'text', ...grid },
    positions: { label: 'Positions', flag: 'positions', kind: 'files', ...grid },
    decimal: {
      label: 'Their decimal mark',
      flag: 'decimal',
      kind: 'menu',
      choices: ['point', 'comma'],
      ...grid,
    },
    refine: { label: 'Match the tiles', flag: 'refine', kind: 'check', initial: 'yes', ...grid },
  } as const satisfies Fields;
}

export type StitchSettings = Settings<ReturnType<typeof stitchFields>>;

export const STITCH_FILES = {
  'mosaic.tif': 'Mosaic (.tif)',
  'mosaic.ome.tif': 'Mosaic (.ome.tif)',
  'mosaic.png': 'Mosaic (.png)',
  'positions.csv': 'Positions (.csv)',
  'TileConfiguration.txt': 'Positions for Fiji (.txt)',
  'positions.txt': 'Positions for MIST (.txt)',
  'report.csv': 'How each tile was placed (.csv)',
  'pairs.csv': 'Shifts of the pairs (.csv)',
};
