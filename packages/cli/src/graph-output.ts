import type { NamedGraph, WriteGraphOptions } from '@isobit/graph';
import { InputError } from '@isobit/ir';
import { extname, resolve } from 'node:path';
import { checkOutput, writeOutput } from './output-file.ts';
import { note } from './terminal.ts';

type Format = WriteGraphOptions['format'];

/** The format that holds a whole graph, if the file's extension names one. */
export function documentFormatOf(path: string): Format | undefined {
  return (['gexf', 'graphml', 'json'] as const).find(
    (format) => extname(path).toLowerCase() === `.${format}`,
  );
}

/** `outputs` are by flag. */
export async function checkOutputs(
  outputs: Record<string, string | undefined>,
  ...inputs: (string | undefined)[]
): Promise<void> {
  const flags = new Map<string, string>();
  for (const [flag, path] of Object.entries(outputs)) {
    if (path === undefined) continue;
    await checkOutput(path, ...inputs.filter((input) => input !== undefined));
    const earlier = flags.get(resolve(path));
    if (earlier) throw new InputError(`${earlier} and ${flag} name the same file`);
    flags.set(resolve(path), flag);
  }
}

export async function saveGraph(
  path: string,
  graph: NamedGraph,
  options: WriteGraphOptions,
): Promise<void> {
  const { graphText } = await import('@isobit/io/graph/write');
  await writeOutput(path, graphText(graph, options, note));
}
