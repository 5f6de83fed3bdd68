/** On WebGL2 the positions become a vertex buffer, which three.js's own materials can draw. */
import { createEngine } from 'isobit';
import { exportBuffer } from 'isobit/interop';
import {
  GLBufferAttribute,
  LineBasicMaterial,
  LineSegments,
  Points,
  PointsMaterial,
  WebGLRenderer,
  type BufferAttribute,
} from 'three';
import { camera, darkScene, EDGE_STYLE, edgeGeometry, NODE_PIXELS, type Stage } from './scene.ts';

export async function openStage(canvas: HTMLCanvasElement): Promise<Stage> {
  const renderer = new WebGLRenderer({ canvas, antialias: true });
  const context = renderer.getContext() as WebGL2RenderingContext;
  const engine = await createEngine({ context });
  return {
    engine,
    show(graph, positions) {
      const out = exportBuffer<WebGLBuffer>(engine, positions);
      const attribute = new GLBufferAttribute(out, context.FLOAT, 2, 4, graph.nodeCount);
      const edges = edgeGeometry(graph);
      const nodes = edges.clone().setIndex(null);
      for (const geometry of [edges, nodes])
        geometry.setAttribute('position', attribute as unknown as BufferAttribute);

      const dots = { vertexColors: true, size: NODE_PIXELS, sizeAttenuation: false };
      const scene = darkScene().add(
        new LineSegments(edges, new LineBasicMaterial(EDGE_STYLE)),
        new Points(nodes, new PointsMaterial(dots)),
      );
      // Culling and sorting would look for the positions on the host.
      for (const object of scene.children) object.frustumCulled = false;
      renderer.sortObjects = false;

      return () => {
        exportBuffer(engine, positions, { out });
        renderer.render(scene, camera);
      };
    },
  };
}
