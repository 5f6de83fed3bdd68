import { createEngine } from '@isobit/engine';
import { buildGrid, openScene, openSplats, writeSplats } from '@isobit/splats';
import { openLcc, writeLcc } from '@isobit/splats/lcc';

/** Converts `File`s into a directory, twice, and opens what is there. */
export async function convertFiles(contents) {
  const among = Object.entries(contents).map(
    ([name, bytes]) => new File([Uint8Array.from(bytes)], name),
  );
  const engine = await createEngine({ backend: 'webgl2', selfTest: false });
  const grid = await buildGrid(engine, await openScene(among[0], { among, environment: among[2] }));
  const directory = await navigator.storage.getDirectory();
  await writeLcc(engine, grid, directory);
  const { digest } = await writeLcc(engine, grid, directory, { sh: false });
  const files = [];
  for await (const handle of directory.values()) files.push(await handle.getFile());
  const { lods, environment } = await openLcc(files);
  return { digest, files: files.length, counts: [...lods, environment].map(({ count }) => count) };
}

/** Writes SOG and reads it, with the WebAssembly that a bundler would put beside the page. */
export async function throughSog(bytes) {
  const engine = await createEngine({ backend: 'webgl2', selfTest: false });
  const files = new Map();
  await writeSplats(engine, await openSplats(Uint8Array.from(bytes)), files, 'a.sog', {
    palette: 9,
  });
  return (await writeSplats(engine, await openSplats(files.get('a.sog')), files, 'b.ply')).digest;
}
