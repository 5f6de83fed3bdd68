import { InputError } from '@isobit/ir';
import { Problem, quote, quoteAll } from '@isobit/tables';
import type { EdgeColumns, NamedGraph } from '../types.ts';
import { GraphRecords } from './graph-records.ts';

/** Node-link data as d3, networkx, graphology and Cytoscape write it, or a graphology graph. */
export type GraphObject =
  | { readonly nodes?: readonly unknown[]; readonly links: readonly unknown[] }
  | { readonly nodes?: readonly unknown[]; readonly edges: readonly unknown[] }
  | { readonly elements: object }
  | { export(): unknown };

type Dictionary = Readonly<Record<string, unknown>>;

/** A fault in one node or edge, which has a place in a list where a file would have a line. */
export class ItemProblem extends InputError {
  readonly list: string;
  readonly index: number;

  constructor(list: string, index: number, message: string) {
    super(`${list}[${index}]: ${message}`);
    this.list = list;
    this.index = index;
  }
}

const CX_KEYS = ['numberVerification', 'CXVersion', 'metaData'];
const ID_KEYS = ['id', 'key', 'name', 'label'];

/** Node `i` of the result is `nodes[i]`, and edge `e` is `links[e]` or `edges[e]`. */
export function graphFromObject(graph: GraphObject, columns: EdgeColumns = {}): NamedGraph {
  const root: unknown = typeof Object(graph).export === 'function' ? Object(graph).export() : graph;
  const { nodes, edges, edgeList } = findLists(root);
  const records = new GraphRecords(columns);
  if (isDictionary(root)) readGraphData(root, records);
  // The records take an item's position, counted from 1, as its line.
  let list = edgeList;
  try {
    const [sourceKey, targetKey] = findEndKeys(edges[0], columns);
    const ends = edges.flatMap((edge, index) => {
      if (!isDictionary(edge))
        throw new Problem('expected an object with a source and a target', index + 1);
      return [edge[sourceKey], edge[targetKey]];
    });

    list = 'nodes';
    const naming = nameNodes(nodes ?? [], ends);
    naming.ids.forEach((id, index) => {
      records.addNode(id, index + 1);
      if (!isDictionary(nodes![index])) return;
      for (const [name, value] of Object.entries(attributesOf(nodes![index]))) {
        if (name !== naming.key || !/^(id|key)$/.test(name))
          records.nodeData.set(index, name, value);
      }
    });

    list = edgeList;
    (edges as Dictionary[]).forEach((edge, index) => {
      const ids = [naming.idOfEnd(ends[2 * index]), naming.idOfEnd(ends[2 * index + 1])];
      for (const id of nodes ? [] : ids) {
        if (id !== undefined) records.nodeFor(id, index + 1);
      }
      records.addEdge(ids[0], ids[1], index + 1);
      const attributes = attributesOf(edge);
      for (const name of Object.keys(attributes)) {
        if (name === sourceKey || name === targetKey || attributes[name] === undefined) continue;
        const value = attributes[name];
        if (typeof value === 'boolean' && /^(un)?directed$/.test(name)) {
          records.edgeData.setDirected(index, value === (name === 'directed'));
        } else records.edgeData.set(index, name, value, index + 1);
      }
    });
    const result = records.finish();
    return { ...result, notes: [...naming.notes, ...result.notes] };
  } catch (error) {
    if (!(error instanceof Problem) || error.line === undefined) throw error;
    throw new ItemProblem(list, error.line - 1, error.message);
  }
}

function findLists(graph: unknown): { nodes?: unknown[]; edges: unknown[]; edgeList: string } {
  const root = isDictionary(graph) ? graph : {};
  const cytoscape = cytoscapeLists(root.elements ?? graph);
  if (cytoscape) return { ...cytoscape, edgeList: 'edges' };
  if (Array.isArray(graph)) {
    if (
      graph
        .slice(0, 3)
        .some((aspect) => isDictionary(aspect) && CX_KEYS.some((key) => key in aspect))
    )
      throw new Problem('this is a CX file; export the network as Cytoscape JSON or GraphML');
    return { edges: graph, edgeList: '' };
  }
  for (const { nodes, links, edges } of [root, isDictionary(root.graph) ? root.graph : {}]) {
    const [first, second] = [links, edges]
      .filter(Array.isArray)
      .toSorted((a, b) => b.length - a.length);
    if (!first) continue;
    if (second?.length && second !== first)
      throw new Problem('expected "links" or "edges", not both');
    if (nodes !== undefined && !Array.isArray(nodes))
      throw new Problem('expected "nodes" to be an array');
    return { nodes, edges: first, edgeList: first === links ? 'links' : 'edges' };
  }
  const keys = Object.keys(root);
  throw new Problem(
    `expected an object with an array of "links" or "edges"${keys.length > 0 ? `, found the keys ${quoteAll(keys)}` : ''}`,
  );
}

/** Cytoscape keeps all of an element in `data`, and its elements in two lists or in one. */
function cytoscapeLists(elements: unknown): { nodes?: unknown[]; edges: unknown[] } | undefined {
  const { nodes = [], edges = [] } = isDictionary(elements) ? elements : { nodes: elements };
  if (!Array.isArray(nodes) || !Array.isArray(edges)) return undefined;
  const all = [...nodes, ...edges];
  const isElement = (item: unknown): boolean =>
    isDictionary(item) &&
    isDictionary(item.data) &&
    !['id', 'key', 'source', 'from'].some((key) => key in item);
  if (all.length === 0 || !all.every(isElement)) return undefined;
  const isEdge = ({ data, group }: { data: Dictionary; group?: string }, index: number): boolean =>
    isDictionary(elements)
      ? index >= nodes.length
      : group
        ? group === 'edges'
        : 'source' in data && 'target' in data;
  const flat = ({ data, position, classes }: Record<string, Dictionary>): Dictionary => ({
    ...position,
    classes: classes || undefined,
    ...data,
  });
  const nodeElements = all.filter((item, index) => !isEdge(item, index));
  return {
    nodes: nodeElements.length > 0 ? nodeElements.map(flat) : undefined,
    edges: all.filter(isEdge).map(flat),
  };
}

/** networkx keeps these in `graph`, graphology in `attributes` and `options`, and Cytoscape in `data`. */
function readGraphData(root: Dictionary, records: GraphRecords): void {
  const data = [root.graph, root.attributes, root.data].find(isDictionary) ?? {};
  const type = isDictionary(root.options) ? root.options.type : undefined;
  const directed = root.directed ?? data.directed ?? (type && type !== 'undirected');
  if (typeof directed === 'boolean') records.directed = directed;
  for (const [name, value] of Object.entries(data)) {
    if (!/^(nodes|edges|links|directed)$/.test(name)) records.graphData.set(0, name, value);
  }
}

function findEndKeys(firstEdge: unknown, columns: EdgeColumns): string[] {
  if (!isDictionary(firstEdge)) return [];
  const keys = Object.keys(firstEdge);
  return (['source', 'target'] as const).map((end) => {
    const wanted = columns[end]?.toString();
    const names = wanted === undefined ? [end, end === 'source' ? 'from' : 'to'] : [wanted];
    const key =
      names.find((name) => name in firstEdge) ??
      keys.find((name) => names.some((usual) => usual.toLowerCase() === name.toLowerCase()));
    if (key !== undefined) return key;
    throw new Problem(
      `expected the key ${quote(names[0])}, found ${quoteAll(keys)}; name it with --${end}`,
      1,
    );
  });
}

interface Naming {
  /** The key that holds the nodes' ids. */
  readonly key?: string;
  readonly ids: readonly (string | undefined)[];
  readonly idOfEnd: (end: unknown) => string | undefined;
  readonly notes: readonly string[];
}

/** An edge's end is a node's id, its position in `nodes`, or (once d3 has run) the node itself. */
function nameNodes(nodes: readonly unknown[], ends: readonly unknown[]): Naming {
  const arePositions = ends.every((end) => typeof end === 'number');
  const areNames = ends.some((end) => typeof end === 'string');
  const hasKey = (key: string): boolean => nodes.some((node) => isDictionary(node) && key in node);
  const key = ID_KEYS.slice(0, areNames ? undefined : 2).find(hasKey);
  const ids = nodes.map((node, position) => {
    if (!isDictionary(node)) return idText(node);
    return key === undefined ? String(position) : idText(node[key]);
  });

  const haveNoIds = key === undefined && nodes.every(isDictionary);
  // Ids that are all words cannot be what numbers refer to.
  const haveWordIds = ids.every((id) => !/^-?[\d.]+$/.test(id ?? ''));
  if (arePositions && nodes.length > 0 && (haveNoIds || haveWordIds)) {
    const notes = ends.length > 0 ? ['edges name their nodes by position in "nodes", from 0'] : [];
    return { key, ids, idOfEnd: (end) => ids[end as number] ?? String(end), notes };
  }

  let positions: Map<unknown, number> | undefined;
  function idOfEnd(end: unknown): string | undefined {
    if (!isDictionary(end)) return idText(end);
    positions ??= new Map(nodes.map((node, position) => [node, position]));
    return ids[positions.get(end) ?? -1] ?? idText(end[key ?? (nodes.length > 0 ? 'index' : 'id')]);
  }
  return { key, ids, idOfEnd, notes: [] };
}

function idText(id: unknown): string | undefined {
  if (id === undefined || id === null || isDictionary(id)) return undefined;
  if (!Array.isArray(id)) return String(id);
  // networkx writes a tuple as an array.
  const isFlat = (part: unknown): boolean => typeof part !== 'object';
  return id.flat(3).every(isFlat) ? JSON.stringify(id) : undefined;
}

/** graphology keeps an item's data in `attributes`, ngraph in `data`, JGF in `metadata`. */
function attributesOf(item: Dictionary): Dictionary {
  const { attributes, data, metadata } = item;
  const nested = [attributes, data, metadata].find(isDictionary);
  if (!nested) return item;
  return {
    ...Object.fromEntries(Object.entries(item).filter(([, value]) => value !== nested)),
    ...nested,
  };
}

function isDictionary(value: unknown): value is Dictionary {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
