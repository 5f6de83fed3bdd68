import { buildGrid, openScene, openSplats, readCells } from '@isobit/splats';
import { writeLcc } from '@isobit/splats/lcc';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { plyBytes } from '../../../conformance/src/oracles/splat-scenes.ts';

export * from '../../../conformance/src/oracles/lcc.ts';
export * from '../../../conformance/src/oracles/splat-errors.ts';
export * from '../../../conformance/src/oracles/splat-render.ts';
export * from '../../../conformance/src/oracles/splat-scenes.ts';

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'isobit-splats-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return (...names) => join(folder, ...names);
}

export const filesIn = (folder) =>
  new Map(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));

export function splatsInRows(rows, layout, shDegree) {
  const each = shDegree * (shDegree + 2);
  return Array.from({ length: rows.length / layout.stride }, (_, row) => {
    const at = row * layout.stride;
    const run = (start, length) => Array.from(rows.subarray(at + start, at + start + length));
    return {
      position: run(layout.position, 3),
      colour: run(layout.colour, 3),
      sh: [0, 1, 2].map((channel) => run(layout.sh + channel * each, each)),
      opacity: rows[at + layout.opacity],
      scale: run(layout.scale, 3),
      rotation: run(layout.rotation, 4),
    };
  });
}

export async function splatsOf(file, size = 7) {
  const chunks = [];
  for await (const rows of file.chunks(size))
    chunks.push(splatsInRows(rows, file.layout, file.shDegree));
  return chunks.flat();
}

export const read = async (source, options) => splatsOf(await openSplats(source, options));

export const sceneOf = ([first, ...coarser], environment) =>
  openScene(plyBytes(first), {
    lods: coarser.map(plyBytes),
    environment: environment && plyBytes(environment),
  });

export async function convert(engine, scene, options = {}, write = writeLcc) {
  const grid = await buildGrid(engine, await scene, options);
  const files = new Map();
  return { ...(await write(engine, grid, files, options)), grid, files };
}

/** Opens what was written into a `Map`, as the `File`s of a folder that a user has picked. */
export function reopened(files, name) {
  const among = [...files].map(([path, bytes]) =>
    Object.assign(new File([bytes], path.split('/').at(-1)), {
      webkitRelativePath: `scene/${path}`,
    }),
  );
  return openScene(among[[...files.keys()].indexOf(name)], { among });
}

/** The splats of each level, as they are generated. */
export async function levelsOf(engine, splats, lodCount) {
  const grid = await buildGrid(engine, await sceneOf([splats]), { lodCount });
  const levels = grid.lods.map(() => []);
  for (const [lod, chunks] of levels.entries()) {
    for await (const { rows, layout, shDegree } of readCells(engine, grid, { lod }))
      chunks.push(splatsInRows(rows, layout, shDegree));
  }
  return levels.map((chunks) => chunks.flat());
}

/** A splat with plain values wherever none are given. */
export const splat = (given = {}) => ({
  position: [0, 0, 0],
  colour: [0.1, 0.2, 0.3],
  sh: [[], [], []],
  opacity: 2,
  scale: [-3, -3, -3],
  rotation: [1, 0, 0, 0],
  ...given,
});

/** An opaque square at z = 0, of flat splats 0.02 apart. */
export const wallSplats = (side) =>
  Array.from({ length: side * side }, (_, k) =>
    splat({
      position: [0.02 * (k % side), 0.02 * Math.floor(k / side), 0],
      opacity: 4,
      scale: [Math.log(0.014), Math.log(0.014), -7],
    }),
  );

const SETTERS = {
  float: ['setFloat32', 4],
  double: ['setFloat64', 8],
  uchar: ['setUint8', 1],
  short: ['setInt16', 2],
  uint: ['setUint32', 4],
};

/** A PLY file of any shape. `elements` has each element's rows, by name. */
export function ply(
  elements,
  { format = 'binary_little_endian', typeOf = () => 'float', edit = (header) => header } = {},
) {
  const lines = Object.entries(elements).flatMap(([name, rows]) => [
    `element ${name} ${rows.length}`,
    ...Object.keys(rows[0]).map((key) => `property ${typeOf(key)} ${key}`),
  ]);
  const header = edit(['ply', `format ${format} 1.0`, ...lines, 'end_header', ''].join('\n'));
  const rows = Object.values(elements).flat();
  if (format === 'ascii')
    return Buffer.from(header + rows.map((row) => `${Object.values(row).join(' ')}\n`).join(''));
  const values = rows.flatMap(Object.entries).map(([key, value]) => {
    const [setter, length] = SETTERS[typeOf(key)];
    const view = new DataView(new ArrayBuffer(length));
    view[setter](0, value, format === 'binary_little_endian');
    return new Uint8Array(view.buffer);
  });
  return Buffer.concat([Buffer.from(header), ...values]);
}
