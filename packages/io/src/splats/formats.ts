/** What differs between the formats that a scene is written in. */
import {
  transformScene,
  writeStreamedSog,
  writeTiles,
  type FileFormat,
  type SplatScene,
  type TransformOptions,
} from '@isobit/splats';
import { writeLcc } from '@isobit/splats/lcc';

export const GRID_WRITERS = { lcc: writeLcc, ply: writeTiles, sog: writeStreamedSog };

export type GridFormat = keyof typeof GRID_WRITERS;

/** `up` stands a scene up for the format's viewers. Those of the web's formats take -y to be up. */
export async function placeScene(
  given: SplatScene,
  options: TransformOptions,
  format: GridFormat | FileFormat,
): Promise<SplatScene> {
  const { up, epsg } = options;
  if (!up || format === 'lcc' || format === 'ply') return transformScene(given, options);
  const upright =
    up === '-y' ? given : await transformScene(given, { up, rotate: [90, 0, 0], epsg });
  return transformScene(upright, { ...options, up: undefined });
}
