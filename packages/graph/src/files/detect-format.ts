import { contentLines, decode, type Input } from '@isobit/tables';
import { refuseOtherFormats } from './other-formats.ts';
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
  ['cyjs', 'json'],
  ['sif', 'sif'],
  ['dot', 'dot'],
  ['gv', 'dot'],
  ['paj', 'pajek'],
]);

const SNIFF_BYTES = 1 << 16;

/** A signature in the content wins over the extension, since files get renamed. */
export function detectFormat(input: Input, name: string): GraphFormat {
  const text = decode(input.head.subarray(0, SNIFF_BYTES));
  const lines = contentLines(text, 200);
  const extension = /\.(\w+)$/.exec(name.toLowerCase().replace(/\.gz$/, ''))?.[1] ?? '';
  const signed = formatBySignature(text, lines);
  const format = signed ?? EXTENSIONS.get(extension);
  if (!signed && format !== 'gexf' && format !== 'graphml')
    refuseOtherFormats(contentLines(text, 20_000, false), extension);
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
  if (/^"?\*(vertices[\s,;]+\d|network\b)/im.test(lines.slice(0, 20).join('\n'))) return 'pajek';
  const code = start
    .slice(0, 20_000)
    .replace(/\/\/.*|\/\*[^]*?(\*\/|$)/g, '')
    .trimStart();
  if (/^(strict\s+)?(di)?graph(\s+[^\s{"]+|\s*"[^"]*")?\s*\{(?!'|\}\n.)/i.test(code)) return 'dot';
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
