import { graphFormats } from '@isobit/graph';
import type { Fields, Settings } from '../state/fields.ts';
import type { Input } from '../state/input.ts';

const COLUMN = 'name, or from 1';

// oxlint-disable-next-line typescript/explicit-function-return-type -- The settings' types come from it.
export function graphFields({ files, values }: Input) {
  const isSample = files.length === 0;
  const reading = { group: 'How to read the file', isHidden: isSample };
  // The communities are there to be watched as they part. From a random start, a mesh stays folded.
  const isUnfolded = !isSample || values.sample === 'A mesh with holes';
  return {
    sample: {
      label: 'Sample',
      kind: 'menu',
      choices: ['Communities', 'A mesh with holes'],
      initial: 'Communities',
      isHidden: !isSample,
    },
    multilevel: { label: 'Multilevel start', kind: 'check', initial: isUnfolded ? 'yes' : 'no' },
    nameBy: { label: 'Name by', flag: 'name-by', kind: 'text', isHidden: isSample },
    nodes: { label: 'Node table', flag: 'nodes', kind: 'files', isHidden: isSample },
    format: { label: 'Format', flag: 'format', kind: 'menu', choices: graphFormats, ...reading },
    source: { label: 'Source', flag: 'source', kind: 'text', hint: COLUMN, ...reading },
    target: { label: 'Target', flag: 'target', kind: 'text', hint: COLUMN, ...reading },
    weight: { label: 'Weight', flag: 'weight', kind: 'text', hint: COLUMN, ...reading },
    nodeId: {
      label: 'Id in the node table',
      flag: 'node-id',
      kind: 'text',
      hint: COLUMN,
      ...reading,
    },
    delimiter: { label: 'Delimiter', flag: 'delimiter', kind: 'text', ...reading },
    decimal: {
      label: 'Decimal mark',
      flag: 'decimal',
      kind: 'menu',
      choices: ['point', 'comma'],
      ...reading,
    },
    header: { label: 'Header', flag: 'header', kind: 'answer', ...reading },
    comments: { label: 'Comments', flag: 'comments', kind: 'answer', ...reading },
    rowNames: { label: 'Row names', flag: 'row-names', kind: 'answer', ...reading },
    twoMode: { label: 'Two kinds of node', flag: 'two-mode', kind: 'answer', ...reading },
    directed: { label: 'Directed', flag: 'directed', kind: 'answer', ...reading },
    distances: { label: 'Weights are distances', flag: 'distances', kind: 'answer', ...reading },
    isWeighted: { label: 'Use weights', flag: 'weight', kind: 'check', initial: 'yes', ...reading },
    attributes: {
      label: 'Keep attributes',
      flag: 'attributes',
      kind: 'check',
      initial: 'yes',
      ...reading,
    },
    skipMissing: { label: 'Skip missing weights', flag: 'skip-missing', kind: 'check', ...reading },
  } as const satisfies Fields;
}

export type GraphSettings = Settings<ReturnType<typeof graphFields>>;

export const GRAPH_FILES = {
  'layout.csv': 'Nodes and positions (.csv)',
  'edges.csv': 'Edges (.csv)',
  'layout.gexf': 'Whole graph (.gexf)',
  'layout.graphml': 'Whole graph (.graphml)',
  'layout.json': 'Whole graph (.json)',
  'layout.png': 'Picture (.png)',
  'layout.svg': 'Picture (.svg)',
  'forest.csv': 'Spanning forest (.csv)',
  'components.csv': 'Components (.csv)',
};
