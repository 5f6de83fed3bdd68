/** Graphs whose edges run between two kinds of node, such as people and films. */
import { countingUpTo, mapped } from '../canonical.ts';
import type { EdgeList } from '../edge-list.ts';
import type { Attribute } from './attributes/attribute.ts';
import { nodesWithIds } from './node-ids.ts';
import type { NamedGraph } from './types.ts';

const [SOURCE, TARGET] = [1, 2];

/** networkx's name and values. */
export function modeAttribute(isSecond: (node: number) => boolean): Attribute {
  return { name: 'bipartite', type: 'integer', at: (node) => Number(isSecond(node)) };
}

function rolesOf({ nodeCount, sources, targets }: EdgeList): Uint8Array {
  const roles = new Uint8Array(nodeCount);
  for (let edge = 0; edge < sources.length; edge++) {
    roles[sources[edge]] |= SOURCE;
    roles[targets[edge]] |= TARGET;
  }
  return roles;
}

/** The nodes that are both a source and a target. */
export function nodesInBothRoles(graph: EdgeList): Uint32Array {
  const roles = rolesOf(graph);
  return countingUpTo(graph.nodeCount).filter((node) => roles[node] === (SOURCE | TARGET));
}

export interface Mode {
  readonly name: string;
  readonly count: number;
  readonly idOf: (member: number) => string;
}

type TwoModeNodes = Pick<NamedGraph, 'nodeCount' | 'nodeId' | 'nodeAttributes'>;

/** The first mode's nodes, then the second's. If they share an id, all become `name:id`. */
export function twoModeNodes(first: Mode, second: Mode, shareIds: boolean): TwoModeNodes {
  const names = first.name === second.name ? ['left', 'right'] : [first.name, second.name];
  const [left, right] = names.map((name) => (shareIds ? `${name}:` : ''));
  return {
    ...nodesWithIds(first.count + second.count, (node) =>
      node < first.count ? left + first.idOf(node) : right + second.idOf(node - first.count),
    ),
    nodeAttributes: [modeAttribute((node) => node >= first.count)],
  };
}

/** Makes the sources and the targets different nodes, whatever their ids. */
export function splitModes(graph: NamedGraph, names: readonly string[]): NamedGraph {
  const roles = rolesOf(graph);
  let nodeCount = 0;
  const [first, second] = [SOURCE, TARGET].map((role, mode) => {
    const members = countingUpTo(graph.nodeCount).filter((node) => roles[node] & role);
    const numbers = new Uint32Array(graph.nodeCount);
    for (const node of members) numbers[node] = nodeCount++;
    const idOf = (member: number): string => graph.nodeId(members[member]);
    return { name: names[mode], count: members.length, idOf, numbers };
  });
  return {
    ...graph,
    ...twoModeNodes(first, second, nodeCount > graph.nodeCount),
    sources: mapped(graph.sources, first.numbers),
    targets: mapped(graph.targets, second.numbers),
    notes: [...graph.notes, `two modes: ${first.count} sources and ${second.count} targets`],
  };
}
