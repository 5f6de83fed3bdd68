import {
  abortable,
  pause,
  seededRandom,
  type DeviceBuffer,
  type Engine,
  type WaitOptions,
} from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { mapped } from '../canonical.ts';
import { encodeCheckpoint, type Snapshot } from './checkpoint.ts';
import { curveOrder } from './device/curve.ts';
import { Simulation } from './device/simulation.ts';
import { vectorType } from './device/space.ts';
import { applyChange, type LayoutChange } from './host/changes.ts';
import { modelOf, totalMass, type Network } from './host/model.ts';
import { checkNode } from './host/nodes.ts';
import { bodiesAt, placeTheRest, separateCoincident } from './host/placement.ts';
import { picked, stateAtRest, type State } from './host/state.ts';
import type { Weighing } from './host/weights.ts';
import type { RunControls } from './progress.ts';
import { checkCount, naturalRadius, type LayoutSettings, type Settings } from './settings.ts';

export interface LayoutRunOptions extends RunControls {
  /** The most steps to take. The default is 500. */
  readonly iterations?: number;
  /**
   * Stops once the mean move is below this share of the natural radius. The default is 1e-5, and 0
   * never stops.
   */
  readonly tolerance?: number;
  /** Is given a checkpoint before the run's first step, and at every hundredth iteration. */
  readonly onCheckpoint?: (checkpoint: Uint8Array) => void;
}

export interface LayoutRun {
  /** The steps that this run took. */
  readonly iterations: number;
  readonly converged: boolean;
}

export type Positions = DeviceBuffer<'f32x2' | 'f32x3'>;

/** Convergence is tested at multiples of this, so a run stops at the same step however it was split. */
const STEPS_PER_TEST = 25;
/** About how many nodes' moves are queued between reports of progress. */
const MOVES_PER_REPORT = 500_000;
/** A checkpoint takes about as long as a step. This is a multiple of `STEPS_PER_TEST`, where batches end. */
const STEPS_PER_CHECKPOINT = 100;
const DEFAULT_TOLERANCE = 1e-5;
export const DEFAULT_ITERATIONS = 500;

/** A graph that is being laid out. Its calls take effect in the order in which they were made. */
export class Layout {
  readonly #engine: Engine;
  readonly #settings: Settings;
  readonly #weighing: Weighing;
  #network: Network;
  #simulation: Simulation;
  #positions: Positions;
  #turn: Promise<unknown> = Promise.resolve();
  #isDisposed = false;

  /** @internal */
  constructor(engine: Engine, { network, settings, weighing, state }: Snapshot) {
    this.#engine = engine;
    this.#settings = Object.freeze(settings);
    this.#weighing = weighing;
    this.#network = network;
    this.#simulation = new Simulation(engine, modelOf(network, settings), settings, state);
    this.#positions = engine.scratch(vectorType(settings.dimensions), network.nodeCount);
    this.#simulation.copyPositionsTo(this.#positions);
  }

  /** The settings in use, with the defaults filled in. */
  get settings(): LayoutSettings {
    return this.#settings;
  }

  get nodeCount(): number {
    return this.#network.nodeCount;
  }

  /** The steps taken so far, not counting the multilevel start. */
  get iteration(): number {
    return this.#simulation.iteration;
  }

  /** By node, on the device. It stays the same buffer until the number of nodes changes. */
  get positions(): Positions {
    return this.#positions;
  }

  /** Two or three coordinates for each node. */
  readPositions({ signal }: WaitOptions = {}): Promise<Float32Array> {
    return this.#inTurn(() => this.#positions.read({ signal }), signal);
  }

  /** Takes some steps, and resolves when `positions` holds the result. */
  step(count = 1, { signal }: WaitOptions = {}): Promise<void> {
    return this.#inTurn(async () => {
      checkCount('the number of steps', count);
      const batch = signal ? this.#batchSteps() : count;
      let left = count;
      for (; left > batch; left -= batch) {
        await this.#advance(batch, signal);
        await pause(signal);
      }
      await this.#advance(left, signal);
    }, signal);
  }

  /** Steps until the layout converges. Other calls take effect between its batches of steps. */
  async run(options: LayoutRunOptions = {}): Promise<LayoutRun> {
    const { iterations: total = DEFAULT_ITERATIONS, tolerance = DEFAULT_TOLERANCE } = options;
    const { signal, onProgress, onCheckpoint } = options;
    checkCount('iterations', total);
    if (!(typeof tolerance === 'number' && tolerance >= 0))
      throw new InputError(`tolerance must be a number of at least 0, not ${tolerance}`);
    let [done, converged] = [0, false];
    while (done < total && !converged) {
      await pause(signal);
      if (onCheckpoint && (done === 0 || this.iteration % STEPS_PER_CHECKPOINT === 0))
        onCheckpoint(await this.checkpoint({ signal }));
      await this.#inTurn(async () => {
        const toTest = STEPS_PER_TEST - (this.iteration % STEPS_PER_TEST);
        const count = Math.min(total - done, toTest, this.#batchSteps());
        await this.#advance(count, signal);
        done += count;
        if (count < toTest || tolerance === 0) return;
        const radius = naturalRadius(this.#settings, totalMass(this.#network));
        converged = (await this.#simulation.meanMove(signal)) < tolerance * radius;
      }, signal);
      onProgress?.({ phase: 'steps', done, total });
    }
    return { iterations: done, converged };
  }

  /** Holds a node where it is, or at `position`. It is cheap enough to follow a pointer. */
  pin(node: number, position?: ArrayLike<number>): Promise<void> {
    return this.#hold(node, true, position && Array.from(position));
  }

  unpin(node: number): Promise<void> {
    return this.#hold(node, false);
  }

  /**
   * Adds and removes nodes and edges. The rest keep their places, and a refused change does
   * nothing. The new tables are built beside the old.
   */
  update(change: LayoutChange, { signal }: WaitOptions = {}): Promise<void> {
    return this.#inTurn(async () => {
      const settings = this.#settings;
      const before = await this.#simulation.read(signal);
      const { network, bodies } = applyChange(
        this.#network,
        before.bodies,
        change,
        settings,
        this.#weighing,
      );
      const random = seededRandom(
        (settings.seed ^ Math.imul(before.iteration + 1, 0x2c1b3c6d)) + network.nodeCount,
      );
      placeTheRest(bodies, network, settings, random);
      separateCoincident(bodies, network, settings, random);
      await this.#swapIn(network, stateAtRest(bodies, settings, before.iteration), signal);
    }, signal);
  }

  /**
   * The graph, the settings and the motion, for `resumeLayout` on any back end. The format's
   * version is 1.
   */
  checkpoint({ signal }: WaitOptions = {}): Promise<Uint8Array> {
    return this.#inTurn(async () => {
      const state = await this.#simulation.read(signal);
      return encodeCheckpoint({
        network: this.#network,
        settings: this.#settings,
        weighing: this.#weighing,
        state,
      });
    }, signal);
  }

  /** How many shards each node's edges take on this device, for a heat map of the work. */
  shardsPerNode(): Uint32Array {
    return this.#simulation.shardsPerNode();
  }

  /** Releases the device's memory. Calls that have not finished reject. */
  dispose(): void {
    this.#isDisposed = true;
    this.#simulation.dispose();
    this.#positions.dispose();
  }

  #inTurn<R>(work: () => R | Promise<R>, signal?: AbortSignal): Promise<R> {
    return abortable(signal, () => {
      const result = this.#turn.then(() => {
        this.#checkAlive();
        signal?.throwIfAborted();
        return work();
      });
      this.#turn = result.catch(() => {});
      return result;
    });
  }

  #batchSteps(): number {
    return Math.min(Math.ceil(MOVES_PER_REPORT / this.nodeCount), STEPS_PER_TEST);
  }

  #checkAlive(): void {
    if (this.#isDisposed) throw new InputError('this layout has been disposed of');
  }

  async #advance(count: number, signal?: AbortSignal): Promise<void> {
    const period = this.#settings.reorderEvery || Infinity;
    for (const end = this.iteration + count; this.iteration < end;) {
      if (this.iteration > 0 && this.iteration % period === 0)
        await this.#swapIn(this.#network, await this.#simulation.read(signal), signal);
      this.#simulation.advance(Math.min(end - this.iteration, period - (this.iteration % period)));
    }
    this.#simulation.copyPositionsTo(this.#positions);
    await this.#engine.finish({ signal });
  }

  /** The new CSR and shards are built beside the old, which stay in use if that fails. */
  async #swapIn(network: Network, unordered: State, signal?: AbortSignal): Promise<void> {
    const [engine, settings] = [this.#engine, this.#settings];
    this.#simulation.rest();
    const state = await inStorageOrder(engine, unordered, settings, signal);
    this.#checkAlive();
    signal?.throwIfAborted();
    const next = new Simulation(engine, modelOf(network, settings), settings, state);
    this.#simulation.dispose();
    [this.#simulation, this.#network] = [next, network];
    if (network.nodeCount !== this.#positions.length) {
      this.#positions.dispose();
      this.#positions = engine.scratch(this.#positions.type, network.nodeCount);
    }
    next.copyPositionsTo(this.#positions);
  }

  #hold(node: number, isPinned: boolean, position?: readonly number[]): Promise<void> {
    return this.#inTurn(() => {
      checkNode(node, this.nodeCount);
      const place = position && bodiesAt(position, 1, this.#settings.dimensions).subarray(0, 3);
      if (place && Number.isNaN(place[0])) throw new InputError('a node cannot be pinned at NaN');
      this.#simulation.hold(node, isPinned, place);
      this.#network.pinned[node] = Number(isPinned);
      this.#simulation.copyPositionsTo(this.#positions);
    });
  }
}

/** Where the settings ask for it, nodes that are close in the picture become close in memory. */
export async function inStorageOrder(
  engine: Engine,
  state: State,
  { reorderEvery, dimensions }: Settings,
  signal?: AbortSignal,
): Promise<State> {
  if (reorderEvery === 0) return state;
  // Ties keep the device's order, so the numbers that the caller gave the nodes do not matter.
  const held = picked(state.bodies, state.order, 4);
  return {
    ...state,
    order: mapped(await curveOrder(engine, held, dimensions, signal), state.order),
  };
}
