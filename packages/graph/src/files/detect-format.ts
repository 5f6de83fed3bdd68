import { contentLines, decode, Problem, type Input } from '@isobit/tables';
import type { GraphFormat } from './types.ts';

const EXTENSIONS = new Map<string, GraphFormat>([
  ['mtx', 'mtx'],
  ['mm', 'mtx'],
  ['txt', 'edgelist'],
  ['edges', 'edgelist'],
  ['edgelist', 'edgelist'],
  ['el', 'edgelist'],
  ['csv', 'csv'],
  ['tsv', 'tsv'],
  ['tab', 'tsv'],
  ['gr', 'dimacs'],
  ['dimacs', 'dimacs'],
  ['graph', 'metis'],
  ['metis', 'metis'],
  ['gexf', 'gexf'],
  ['graphml', 'graphml'],
  ['gml', 'gml'],
  ['json', 'json'],
]);

/** Formats that would otherwise pass for a strange edge list. */
const OTHER_FORMATS: readonly (readonly [RegExp, string])[] = [
  [/^\*(vertices|network)\b/i, 'a Pajek file'],
  [/^(strict\s+)?(di)?graph(\s+(\w+|"[^"]*"))?\s*\{(?!['}])/i, 'a Graphviz file'],
  [/^nodedef>/i, 'a GDF file'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer, not the file itself'],
  [/^<(!doctype html|html)/i, 'a web page'],
  [/^<(\?xml|!--)/, 'XML, but neither GEXF nor GraphML'],
];

const SNIFF_BYTES = 1 << 16;

/** A signature in the content wins over the extension, since files get renamed. */
export function detectFormat(input: Input, name: string): GraphFormat {
  const text = decode(input.head.subarray(0, SNIFF_BYTES));
  const lines = contentLines(text, 200);
  const extension = /\.(\w+)$/.exec(name.toLowerCase().replace(/\.gz$/, ''))?.[1] ?? '';
  const format = formatBySignature(text, lines) ?? EXTENSIONS.get(extension);
  if (format !== 'gexf' && format !== 'graphml') {
    const start = lines.slice(0, 2).join('\n');
    const other = OTHER_FORMATS.find(([signature]) => signature.test(start));
    if (other) throw new Problem(`this is ${other[1]}; save the graph as GraphML, GEXF or CSV`);
  }
  return format ?? (looksLikeMetis(lines) ? 'metis' : 'edgelist');
}

function formatBySignature(text: string, lines: readonly string[]): GraphFormat | undefined {
  if (/^[ \t]*%%? ?matrixmarket/im.test(text)) return 'mtx';
  const start = lines.map((line) => line.slice(0, 1000)).join('\n');
  if (start.startsWith('<')) {
    return /<(?:\w+:)?(gexf|graphml)[\s>]/.exec(text)?.[1] as GraphFormat | undefined;
  }
  if (/^(\{\s*["}]|\[\s*[{[\]])/.test(start)) return 'json';
  if (/^((creator|version)\s.*\n)*graph\s*\[/i.test(start)) return 'gml';
  const firstData = lines.find((line) => !/^c(\s|$|[^\w,;])/i.test(line)) ?? '';
  return /^p\s+[a-z]{2,}\s+\d+\s+\d+$/i.test(firstData) ? 'dimacs' : undefined;
}

/** Whole numbers only, in as many as the header promises or in rows too uneven for a table. */
function looksLikeMetis(lines: readonly string[]): boolean {
  if (!/^\d+\s+\d+(\s+[01]{1,3}(\s+\d+)?)?$/.test(lines[0] ?? '')) return false;
  if (lines.some((line) => /[^\d\s]/.test(line))) return false;
  const [[nodes, edges, format = 0], ...rows] = lines.map((line) => line.split(/\s+/).map(Number));
  const widths = new Set(rows.map((row) => row.length));
  const neighbours = rows.flat().length / (1 + (format % 10));
  const fitsHeader = rows.length <= nodes && neighbours === 2 * edges;
  return widths.size > 2 || (widths.size > 1 && (fitsHeader || Math.max(...widths) > 4));
}
