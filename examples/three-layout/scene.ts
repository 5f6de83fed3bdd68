import type { DeviceBuffer, Engine } from 'isobit';
import type { EdgeList } from 'isobit/graph';
import { BufferAttribute, BufferGeometry, Color, OrthographicCamera, Scene } from 'three';
import { COMMUNITIES, EXTENT, MEMBERS } from './graph.ts';

/** A renderer, with an engine on the same device. */
export interface Stage {
  readonly engine: Engine;
  /** Sets the scene up, and gives the function that draws what `positions` then holds. */
  show(graph: EdgeList, positions: DeviceBuffer): () => void;
}

export const camera = new OrthographicCamera(-EXTENT, EXTENT, EXTENT, -EXTENT, -1, 1);
export const EDGE_STYLE = { vertexColors: true, color: '#909090', depthWrite: false };
export const NODE_PIXELS = 4;

export function darkScene(): Scene {
  return Object.assign(new Scene(), { background: new Color('#161b26') });
}

export function nodeColours(nodeCount: number): Float32Array {
  const colours = new Float32Array(3 * nodeCount);
  for (let node = 0; node < nodeCount; node++) {
    const hue = Math.floor(node / MEMBERS) / COMMUNITIES;
    new Color().setHSL(hue, 0.9, 0.55).toArray(colours, 3 * node);
  }
  return colours;
}

/** A vertex for each node, with no position yet, and a line for each edge. */
export function edgeGeometry({ nodeCount, sources, targets }: EdgeList): BufferGeometry {
  return new BufferGeometry()
    .setAttribute('color', new BufferAttribute(nodeColours(nodeCount), 3))
    .setIndex([...sources].flatMap((source, edge) => [source, targets[edge]]));
}
