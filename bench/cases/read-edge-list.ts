import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readGraph } from '../../packages/graph/src/files/index.ts';
import { race, type Benchmark } from '../harness.ts';
import { seededRandom } from '@isobit/engine';

const NODES = 1_000_000;
const EDGES = 4_000_000;
const TARGET_MB_PER_S = { numbers: 100, text: 60 };

function countLines(bytes: Uint8Array): number {
  let lines = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === 10) lines++;
  return lines;
}

function requireAllEdges(count: number): void {
  if (count !== EDGES) throw new Error(`expected ${EDGES} edges, found ${count}`);
}

function firstCallMs(path: string): number {
  const script = `import { readGraph } from 'isobit/graph';
    const start = performance.now();
    await readGraph(process.argv[1]);
    console.log(performance.now() - start);`;
  return Number(execFileSync(process.execPath, ['--input-type=module', '-e', script, path]));
}

export default {
  title: 'Reading an edge list of 1M nodes and 4M edges from a file',
  async run(report) {
    const random = seededRandom(1);
    const node = (): number => Math.floor(random() * NODES);
    const gene = (): string => `9606.ENSP${String(node()).padStart(11, '0')}`;
    const rows: Record<string, () => string> = {
      'no weights': () => `${node()}\t${node()}\n`,
      'weights of 4 decimals': () => `${node()} ${node()} ${random().toFixed(4)}\n`,
      'weights of 17 digits': () => `${node()} ${node()} ${random() * 100}\n`,
      'short text ids': () => `n${node()} n${node()}\n`,
      'text ids in CSV, with weights': () =>
        `user_${node()},user_${node()},${random().toFixed(4)}\n`,
      'long text ids': () => `${gene()}\t${gene()}\t${Math.floor(random() * 1000)}\n`,
    };
    const folder = mkdtempSync(join(tmpdir(), 'isobit-'));
    const path = join(folder, 'edges.txt');
    try {
      for (const [kind, row] of Object.entries(rows)) {
        writeFileSync(path, '');
        for (let batch = 0; batch < 400; batch++) {
          writeFileSync(path, Array.from({ length: EDGES / 400 }, row).join(''), { flag: 'a' });
        }
        const bytes = readFileSync(path);
        const timings = await race(
          [
            {
              name: 'readGraph',
              run: async () => requireAllEdges((await readGraph(path)).sources.length),
            },
            { name: 'byte scan in memory', run: () => requireAllEdges(countLines(bytes)) },
            { name: 'first call in a fresh process', run: () => firstCallMs(path) },
          ],
          { rounds: 5, warmUps: 1 },
        );
        const [ours, scan] = timings.map(({ medianMs }) => bytes.length / 1000 / medianMs);
        report.figure(
          kind,
          ours,
          'MB/s',
          {
            atLeast: kind.includes('text')
              ? TARGET_MB_PER_S.text
              : Math.min(TARGET_MB_PER_S.numbers, scan / 2),
          },
          timings,
        );
      }
    } finally {
      rmSync(folder, { recursive: true });
    }
  },
} satisfies Benchmark;
