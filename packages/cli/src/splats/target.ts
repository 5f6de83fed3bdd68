import type { GridFormat } from '@isobit/io/splats/formats';
import { InputError } from '@isobit/ir';
import { formatOfName, type FileFormat } from '@isobit/splats';
import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { SplatsFlags } from './flags.ts';

/** What `--out` asks for: a grid in a folder, or one file there. */
export type Target = { readonly folder: string } & (
  | { readonly format: GridFormat; readonly name?: undefined }
  | { readonly format: FileFormat; readonly name: string }
);

const MANIFESTS = new Map<string, GridFormat>([
  ['meta.lcc', 'lcc'],
  ['index.json', 'ply'],
  ['lod-meta.json', 'sog'],
]);
/** Not the end of a name such as `town.v2` or `scan.2024`. */
const EXTENSION = /\.([a-z]{2}\w*|3d\w+|e57|7z)$/i;

function parse({ out, outFormat = 'lcc' }: SplatsFlags): Target {
  if (/[/\\]$/.test(out)) return { folder: out, format: outFormat };
  const [folder, name] = [dirname(out), basename(out)];
  if (MANIFESTS.has(name)) return { folder, format: MANIFESTS.get(name)! };
  const format = formatOfName(name);
  if (format) return { folder, format, name };
  const [extension] = EXTENSION.exec(name.slice(1)) ?? [];
  if (!extension || statSync(out, { throwIfNoEntry: false })?.isDirectory())
    return { folder: out, format: outFormat };
  throw new InputError(
    `--out ${out}: isobit writes no such ${extension} file. Give a .ply, .compressed.ply, .spz or .sog, ` +
      `a folder's meta.json, ${[...MANIFESTS.keys()].join(', ')}, or for a folder of this name "${out}/"`,
  );
}

/** Refuses flags that the target has no use for. */
export function targetOf(flags: SplatsFlags): Target {
  const target = parse(flags);
  const refuse = (names: readonly (keyof SplatsFlags)[], why: string): void => {
    const given = names.find((name) => flags[name] !== undefined);
    if (given) throw new InputError(`--${given} ${why}`);
  };
  const { out, outFormat } = flags;
  if (outFormat && !target.format.includes(outFormat))
    throw new InputError(
      `--out-format ${outFormat} needs --out to be a folder, and ${out} names another format`,
    );
  if (!target.format.startsWith('sog')) refuse(['palette'], 'is only for SOG');
  if (target.name === undefined) refuse(['level'], 'needs --out to name one file, such as out.ply');
  else
    refuse(
      ['cell', 'lods', 'environment', 'png'],
      `needs --out to be a folder, and ${out} names one file`,
    );
  if (target.name !== undefined && flags.level === undefined)
    refuse(['lod'], `needs --level, since ${out} holds one level`);
  return target;
}
