import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeImage } from '../src/index.ts';

export const positionsOf = ({ tiles }) =>
  Object.fromEntries(tiles.map(({ name, x, y }) => [name, [x, y]]));

export const tilesIn = (folder) => ({
  names: readdirSync(join(folder, 'tiles')),
  read: (name) => decodeImage(readFileSync(join(folder, 'tiles', name)), name),
});

export function mistPositions(folder) {
  const text = readFileSync(join(folder, 'global-positions-1.txt'), 'utf8');
  const lines = [...text.matchAll(/file: (.*?);.*position: \((\d+), (\d+)\)/g)];
  return Object.fromEntries(lines.map(([, name, x, y]) => [name, [Number(x), Number(y)]]));
}

/** At these, every overlap is identical pixel for pixel. MIST misses two tiles by (3, -2). */
export function correctedPositions(folder) {
  const positions = {
    ...mistPositions(folder),
    'ImageName_t01_p05.tif': [-3, 686],
    'ImageName_t01_p10.tif': [225, 689],
  };
  return Object.fromEntries(Object.entries(positions).map(([name, [x, y]]) => [name, [x + 3, y]]));
}
