import { createEngine, digest, type BackendName } from 'isobit';
import { fromWgsl } from 'isobit/wgsl';
import source from './ripples.wgsl?raw';

export const SIDE = 48;

const ripples = fromWgsl(source, { file: 'ripples.wgsl' });

export interface Snapshot {
  /** A height and a velocity for each cell. */
  readonly cells: Float32Array;
  readonly digest: string;
}

export interface Membrane {
  readonly backend: BackendName;
  /** Takes an even number of steps. */
  advance(steps: number): Promise<Snapshot>;
}

/** Two drops, one up and one down. */
function firstCells(): Float32Array {
  const cells = new Float32Array(2 * SIDE * SIDE);
  for (let cell = 0; cell < SIDE * SIDE; cell++) {
    const drop = (x: number, y: number): number => {
      const [dx, dy] = [(cell % SIDE) - x, Math.floor(cell / SIDE) - y];
      return Math.max(1 - (dx * dx + dy * dy) / 16, 0);
    };
    cells[2 * cell] = drop(15, 18) - drop(33, 29);
  }
  return cells;
}

export async function openMembrane(backend: BackendName, damping: number): Promise<Membrane> {
  // With `flush` the membrane comes to rest. Without it, ripples go on among the subnormals.
  const engine = await createEngine({ backend, flush: true });
  const [even, odd] = [0, 1].map(() => engine.buffer(firstCells()));
  const twoSteps = engine.record(() => {
    engine.run(ripples, SIDE * SIDE, { damping, before: even, after: odd });
    engine.run(ripples, SIDE * SIDE, { damping, before: odd, after: even });
  });
  return {
    backend: engine.info.backend,
    async advance(steps) {
      for (let step = 0; step < steps; step += 2) twoSteps.run();
      const cells = await even.read();
      return { cells, digest: await digest(cells) };
    },
  };
}
