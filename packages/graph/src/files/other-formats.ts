/** Formats that are not read, and that might otherwise pass for a strange edge list. */
import { Problem } from '@isobit/tables';

type Signature = RegExp | ((lines: readonly string[]) => boolean);

const wordsIn = (line: string): string[] => line.split(/[\s,;]+/).filter(Boolean);

/** Nodes, a lone `#`, and then edges between those nodes. */
function isTgf(lines: readonly string[]): boolean {
  const mark = lines.findIndex((line) => /^#[\s,;]*$/.test(line));
  const [nodes, edges] = [lines.slice(0, mark), lines.slice(mark + 1)].map((part) =>
    part.map(wordsIn),
  );
  const ids = new Set(nodes.map(([id]) => id));
  return (
    mark > 0 &&
    edges.length > 0 &&
    ids.size === mark &&
    edges.every(([from, to]) => ids.has(from) && ids.has(to))
  );
}

/** `# node`, and then each of its neighbours on a line, perhaps with a weight. */
function isLgl(lines: readonly string[]): boolean {
  const rows = lines.map(wordsIn);
  const heads = rows.filter(([mark]) => mark === '#');
  const firsts = new Set(rows.map(([first]) => first));
  return (
    rows[0]?.[0] === '#' &&
    rows.every(({ length }) => length <= 2) &&
    heads.every(({ length }) => length === 2) &&
    heads.some(([, id]) => firsts.has(id))
  );
}

const OTHER_FORMATS: readonly (readonly [
  name: string,
  extensions: string,
  signature?: Signature,
])[] = [
  ['a Git LFS pointer, not the file itself', '', /^version https:\/\/git-lfs/],
  ['a web page', '', /^<(!doctype html|html)/i],
  ['a GDF file', 'gdf', /^"?nodedef>/i],
  ['a TGF (Trivial Graph Format) file', 'tgf', isTgf],
  ['an LGL file', 'lgl', isLgl],
  ['a UCINET DL file', 'dl', /^dl[\s,]+(n[rcm]?\b|format\b)/i],
  ['a VNA file', 'vna', /^\*(node|tie) (data|properties)/i],
  ['an NWB file', 'nwb', /^\*nodes\b/i],
  ['a Tulip file', 'tlp', /^\(tlp\b/i],
  ['a LEDA file', 'gw leda', /^leda\.graph/i],
  ['a graph6 or sparse6 file', 'g6 s6 d6', /^>>(di)?(graph|sparse)6<</],
  ['a Ligra adjacency file', '', /^(weighted)?adjacencygraph$/im],
  ['a TSPLIB file', 'tsp atsp', /^name\s*:.*\n(type|comment)\s*:/i],
  ['a SteinLib file', 'stp', /^33d32945/i],
  ['a Harwell-Boeing file', 'hb rb rua rsa psa pua'],
  ['a Mermaid diagram', 'mmd mermaid', /^(graph|flowchart) (TD|TB|BT|LR|RL)\b/],
  ['an adjacency list', 'adjlist adj', /^[^\s{]+:( .*)?(\n[^\s{]+:( .*)?)+$/],
  ["networkx's adjacency list", '', (lines) => /^#\s*GMT \w{3} /.test(lines[1] ?? '')],
  [
    "Cytoscape's table of edges, which has no column for their ends",
    '',
    /^(?!.*source).*\bshared interaction\b/i,
  ],
  ['a Cytoscape nested network file', 'nnf'],
  ['a CX file', 'cx cx2'],
  ['an OBO ontology', 'obo', /^format-version:/],
  ['a Newick tree', 'nwk newick'],
  ['an XGMML file', 'xgmml', /^<[^]*xgmml/i],
  ['an RDF file', 'nt nq ttl n3 rdf owl', /^(@prefix |<\w+:\S+>\s+<\w+:\S+>\s)|^<[^]*<rdf:RDF/],
  ['a GXL file', 'gxl', /^<[^]*<gxl\b/],
  ['an SBML file', 'sbml', /^<[^]*<sbml\b/],
  ['XML, but neither GEXF nor GraphML', '', /^<(\?xml|!--)/],
];

/** `lines` are the first that are not blank, comments included. */
export function refuseOtherFormats(lines: readonly string[], extension: string): void {
  const start = lines
    .filter((line) => !/^[#%]/.test(line))
    .slice(0, 8)
    .map((line) => line.slice(0, 1000))
    .join('\n');
  const other =
    OTHER_FORMATS.find(([, , signature]) =>
      signature instanceof RegExp ? signature.test(start) : signature?.(lines),
    ) ??
    OTHER_FORMATS.find(
      ([, extensions]) => extension !== '' && extensions.split(' ').includes(extension),
    );
  if (!other) return;
  throw new Problem(
    `this is ${other[0]}; save the graph as GraphML, GEXF or CSV, or if it is something else, pass --format`,
  );
}
