import type { Values } from './fields.ts';

/** All that a result depends on, but for the back end. It is replaced whole, and never changed. */
export interface Input {
  /** Each is named by its path in what was opened. None means the generated sample. */
  readonly files: readonly File[];
  readonly values: Values;
}

export const SAMPLE: Input = { files: [], values: {} };

/** New files start from the initial settings, as those of earlier files say nothing about them. */
export const inputOf = (files: readonly File[]): Input => ({ files, values: {} });

const isHidden = (path: string): boolean => /(^|\/)(\.|__MACOSX\/)/.test(path);

/** Names files by their paths, less the one folder that holds them all, and leaves out hidden ones. */
export function namedByPath(found: readonly (readonly [path: string, file: File])[]): File[] {
  const top = found[0]?.[0].replace(/[^/]*$|(?<=\/).*/s, '') ?? '';
  const start = found.every(([path]) => path.startsWith(top)) ? top.length : 0;
  return found
    .filter(([path]) => !isHidden(path.slice(start)))
    .map(([path, file]) => new File([file], path.slice(start)))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

export const bytesIn = async (file: Blob): Promise<Uint8Array> =>
  new Uint8Array(await file.arrayBuffer());
