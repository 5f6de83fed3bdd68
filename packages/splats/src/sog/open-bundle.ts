import { unzipSync } from 'fflate';
import { base64Bytes, openBytes, readRange } from '../files/bytes.ts';
import { folderOfMap } from '../files/folders.ts';
import { readJson } from '../files/json.ts';
import { byteText } from '../files/ply-header.ts';
import { fileError, type SplatFile } from '../files/splat-file.ts';
import type { ByteSource } from '../platform/types.ts';
import { openSog } from './open-sog.ts';

const MOST_BUNDLE_BYTES = 2 ** 31 - 1;
const MOST_PAGE_BYTES = 500 << 20;
const ALLOWANCE_BYTES = 16 << 20;

async function readWhole(source: ByteSource, most: number): Promise<Uint8Array> {
  if (source.size > most) throw fileError(source, `it is over the limit of ${most} bytes`);
  return readRange(source, 0, source.size);
}

/** A `.sog` file, which is a zip of `meta.json` and its pictures. */
export async function openBundle(source: ByteSource): Promise<SplatFile> {
  const bytes = await readWhole(source, MOST_BUNDLE_BYTES);
  // The pictures are compressed already, so an honest zip shrinks little.
  let room = ALLOWANCE_BYTES + 4 * bytes.length;
  let entries: [string, Uint8Array][];
  try {
    const filter = ({ originalSize }: { originalSize: number }): boolean => {
      if ((room -= originalSize + 1024) < 0) throw new Error('it unpacks to many times its size');
      return true;
    };
    entries = Object.entries(unzipSync(bytes, { filter }));
  } catch (error) {
    throw fileError(source, `the zip is truncated or damaged (${(error as Error).message})`);
  }
  const folder = folderOfMap(
    new Map(entries.map(([name, data]) => [name.replace(/.*\//, ''), data])),
  );
  const metas = entries.filter(([name]) => /(^|\/)meta\.json$/.test(name));
  if (metas.length !== 1) throw fileError(source, 'expected SOG: a zip with one meta.json in it');
  return openSog(source, await readJson(await openBytes(metas[0][1], source.name)), folder);
}

/** The page of PlayCanvas's viewer, with a bundle inside it. */
export async function openViewerPage(source: ByteSource): Promise<SplatFile> {
  const page = byteText(await readWhole(source, MOST_PAGE_BYTES));
  const start = page.indexOf(';base64,UEsD') + ';base64,'.length;
  const text = page.slice(start, start + page.slice(start).search(/[^A-Za-z\d+/]/));
  if (!text.startsWith('UEsD') || text.length % 4 === 1)
    throw fileError(source, 'this page has no SOG scene inside it');
  return openBundle(await openBytes(base64Bytes(text), source.name));
}
