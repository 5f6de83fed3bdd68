import { fontOf, type Font } from '@isobit/io/graph/font';
import { InputError } from '@isobit/ir';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';

const DEFAULT_FONT = '@fontsource/dejavu-sans/files/dejavu-sans-latin-400-normal.woff';

export function loadFont(path?: string): Promise<Font> {
  const require = createRequire(import.meta.url);
  const { parse } = require('opentype.js');
  return readFile(path ?? require.resolve(DEFAULT_FONT))
    .then((bytes) => fontOf(parse(new Uint8Array(bytes).buffer)))
    .catch((error: Error) => {
      throw new InputError(
        `cannot read ${path ?? DEFAULT_FONT} as a .ttf, .otf or .woff font: ${error.message}`,
      );
    });
}
