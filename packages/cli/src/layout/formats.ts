import type { NamedGraph } from '@isobit/graph';
import { csvField } from '@isobit/tables';
import { InputError } from '@isobit/ir';
import { extname } from 'node:path';
import { textLines } from '../output-file.ts';

export interface LaidOut {
  readonly graph: NamedGraph;
  readonly dimensions: 2 | 3;
  readonly positions: Float32Array;
}

type Writer = (result: LaidOut) => Iterable<string>;

/** Nine digits always give an f32 back, and fewer usually do. */
function decimal(value: number): number {
  for (let digits = 7; ; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (digits === 9 || Math.fround(rounded) === value) return rounded;
  }
}

function coordinatesOf({ dimensions, positions }: LaidOut, node: number): [string, number][] {
  return [...'xyz'.slice(0, dimensions)].map((axis, k) => [
    axis,
    decimal(positions[dimensions * node + k]),
  ]);
}

/** Of edges that a file lists from both ends, one listing. */
function edgesToWrite({ sources, targets, symmetry }: NamedGraph): Uint32Array {
  const edges = sources.map((_, edge) => edge);
  return symmetry === 'both-directions' ? edges.filter((e) => sources[e] <= targets[e]) : edges;
}

function csv(result: LaidOut): Iterable<string> {
  const { nodeCount, nodeId } = result.graph;
  return textLines(result.dimensions === 3 ? 'id,x,y,z' : 'id,x,y', nodeCount, (node) =>
    [csvField(nodeId(node)), ...coordinatesOf(result, node).map(([, value]) => value)].join(),
  );
}

function* json(result: LaidOut): Iterable<string> {
  const { nodeCount, nodeId, sources, targets, weights } = result.graph;
  const items = (header: string, count: number, item: (k: number) => object): Iterable<string> =>
    textLines(header, count, (k) => JSON.stringify(item(k)) + (k + 1 < count ? ',' : ''));
  yield* items('{"nodes":[', nodeCount, (node) => ({
    id: nodeId(node),
    ...Object.fromEntries(coordinatesOf(result, node)),
  }));
  const edges = edgesToWrite(result.graph);
  yield* items('],"links":[', edges.length, (k) => {
    const weight = weights?.[edges[k]];
    return {
      source: nodeId(sources[edges[k]]),
      target: nodeId(targets[edges[k]]),
      // JSON has no infinities.
      weight: weight === undefined || Number.isFinite(weight) ? weight : String(weight),
    };
  });
  yield ']}\n';
}

const NOT_IN_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** What XML cannot hold at all is spelt out, so that ids stay distinct. */
function attribute(text: string): string {
  const escaped = text
    .replace(NOT_IN_XML, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`)
    .replace(/[<>&"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `"${escaped}"`;
}

function* gexf(result: LaidOut): Iterable<string> {
  const { nodeCount, nodeId, sources, targets, weights, symmetry } = result.graph;
  const id = (node: number): string => attribute(nodeId(node));
  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
  yield '<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">\n';
  yield `  <graph defaultedgetype="${symmetry === 'none' ? 'directed' : 'undirected'}">\n`;
  yield* textLines('    <nodes>', nodeCount, (node) => {
    const place = { z: 0, ...Object.fromEntries(coordinatesOf(result, node)) } as Place;
    const position = `<viz:position x="${place.x}" y="${place.y}" z="${place.z}"/>`;
    return `      <node id=${id(node)} label=${id(node)}>${position}</node>`;
  });
  const edges = edgesToWrite(result.graph);
  yield* textLines('    </nodes>\n    <edges>', edges.length, (k) => {
    const edge = edges[k];
    const weight = weights ? ` weight="${String(weights[edge]).replace('Infinity', 'INF')}"` : '';
    return `      <edge id="${k}" source=${id(sources[edge])} target=${id(targets[edge])}${weight}/>`;
  });
  yield '    </edges>\n  </graph>\n</gexf>\n';
}

type Place = Record<'x' | 'y' | 'z', number>;

/** A name with no extension, such as a pipe's, gets CSV. */
const WRITERS: Record<string, Writer> = { '': csv, '.csv': csv, '.json': json, '.gexf': gexf };

export function writerFor(path: string): Writer {
  const writer = WRITERS[extname(path).toLowerCase()];
  if (writer) return writer;
  throw new InputError(
    `cannot write ${path}: --out takes a .csv, .json or .gexf file, and --png a picture`,
  );
}
