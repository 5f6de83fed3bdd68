/** The files of `isobit layout` and `isobit mst`. */
import fontUrl from '@fontsource/dejavu-sans/files/dejavu-sans-latin-400-normal.woff?url';
import { spanningForest } from '@isobit/graph';
import { namesOf } from '@isobit/io/graph/attributes';
import { drawLayout } from '@isobit/io/graph/draw';
import { fontOf, type Font } from '@isobit/io/graph/font';
import { edgeTable, nodeTable, withParts } from '@isobit/io/graph/forest';
import { lookOf, USUAL_PICTURE_SIZE } from '@isobit/io/graph/look';
import { graphText } from '@isobit/io/graph/write';
import { withEngine, type Request } from '../worker/job.ts';
import { saved, type Saved } from '../worker/saved.ts';
import type { GRAPH_FILES, GraphSettings } from './fields.ts';
import { graphOf } from './read.ts';

async function loadFont(): Promise<Font> {
  // @ts-expect-error It comes without types.
  const { default: opentype } = await import('opentype.js');
  return fontOf(opentype.parse(await (await fetch(fontUrl)).arrayBuffer()));
}

export function saveGraph(
  request: Request<GraphSettings>,
  positions: Float32Array,
  name: keyof typeof GRAPH_FILES,
): Promise<Saved> {
  const {
    backend,
    settings: { nameBy },
  } = request;
  return saved(name, async (note) => {
    const graph = await graphOf(request);
    if (name === 'edges.csv') return graphText(graph, { format: 'edges' }, note);
    if (name === 'forest.csv' || name === 'components.csv') {
      const { edges, labels } = await withEngine({ backend }, (engine) =>
        spanningForest(engine, graph),
      );
      return name === 'forest.csv'
        ? graphText(edgeTable(graph, edges, namesOf(graph, nameBy)), { format: 'edges' }, note)
        : graphText(nodeTable(withParts(graph, 'component', labels)), { format: 'nodes' }, note);
    }
    const format = name.split('.')[1] as 'csv' | 'gexf' | 'graphml' | 'json' | 'png' | 'svg';
    if (format !== 'png' && format !== 'svg')
      return graphText(graph, { format: format === 'csv' ? 'nodes' : format, positions }, note);
    const drawing = { format, size: USUAL_PICTURE_SIZE, font: await loadFont(), note };
    return drawLayout(graph, positions, { ...lookOf(graph, { nameBy }), ...drawing });
  });
}
