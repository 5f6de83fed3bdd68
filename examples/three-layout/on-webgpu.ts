/** On WebGPU the positions become a texture, which the materials read in their vertex stage. */
import { createEngine } from 'isobit';
import { exportTexture } from 'isobit/interop';
import {
  instancedBufferAttribute,
  instanceIndex,
  textureLoad,
  uvec2,
  vec3,
  vertexIndex,
} from 'three/tsl';
import {
  BufferAttribute,
  ExternalTexture,
  FloatType,
  InstancedBufferAttribute,
  LineBasicNodeMaterial,
  LineSegments,
  NearestFilter,
  PointsNodeMaterial,
  Sprite,
  WebGPURenderer,
  type Node,
} from 'three/webgpu';
import {
  camera,
  darkScene,
  EDGE_STYLE,
  edgeGeometry,
  NODE_PIXELS,
  nodeColours,
  type Stage,
} from './scene.ts';

export async function openStage(canvas: HTMLCanvasElement): Promise<Stage> {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error('This browser has no WebGPU.');
  const device = await adapter.requestDevice();
  const renderer = await new WebGPURenderer({ canvas, device, antialias: true }).init();
  const engine = await createEngine({ device });
  return {
    engine,
    show(graph, positions) {
      const out = exportTexture<GPUTexture>(engine, positions);
      const texture = Object.assign(new ExternalTexture(out.texture), {
        type: FloatType,
        minFilter: NearestFilter,
        magFilter: NearestFilter,
      });
      const placeOf = (node: Node<'uint'>): Node<'vec3'> =>
        vec3(textureLoad(texture, uvec2(node.mod(out.width), node.div(out.width))).xy, 0);

      const unused = new BufferAttribute(new Float32Array(3 * graph.nodeCount), 3);
      const edges = new LineSegments(
        edgeGeometry(graph).setAttribute('position', unused),
        new LineBasicNodeMaterial({ ...EDGE_STYLE, positionNode: placeOf(vertexIndex) }),
      );
      // WebGPU's points are one pixel wide, so the nodes are instances of a sprite.
      const colours = new InstancedBufferAttribute(nodeColours(graph.nodeCount), 3);
      const nodes = new Sprite(
        new PointsNodeMaterial({
          positionNode: placeOf(instanceIndex),
          colorNode: instancedBufferAttribute<'vec3'>(colours),
          size: NODE_PIXELS,
          sizeAttenuation: false,
        }),
      );
      nodes.count = graph.nodeCount;
      nodes.renderOrder = 1;
      const scene = darkScene().add(edges, nodes);
      for (const object of scene.children) object.frustumCulled = false;

      return () => {
        exportTexture(engine, positions, { out });
        renderer.render(scene, camera);
      };
    },
  };
}
