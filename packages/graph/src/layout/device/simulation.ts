import { disposeBuffers, type DeviceBuffer, type Engine, type Program } from '@isobit/engine';
import { f32x4, input, kernel, output, u32, variants } from '@isobit/ir';
import { inverseOf, mapped } from '../../canonical.ts';
import { csrOfEdges } from '../../sparse/csr.ts';
import { SparseMatrix } from '../../sparse/sparse-matrix.ts';
import { mobilityOf, type Model } from '../host/model.ts';
import { picked, type State } from '../host/state.ts';
import type { Settings } from '../settings.ts';
import { attraction, edgeForceOf } from './attraction.ts';
import { totalForces } from './forces.ts';
import { INTEGRATORS, type Moving } from './integrators.ts';
import { repulsionField } from './repulsion.ts';
import { spatial, vectorType, type Dimensions } from './space.ts';

const copyPositions = variants((dimensions: Dimensions) =>
  kernel(
    `copyPositions${dimensions}d`,
    { slots: input(u32), bodies: input(f32x4), positions: output(vectorType(dimensions)) },
    ({ slots, bodies }, node) => ({
      positions: spatial(bodies.at(slots.at(node)), dimensions) as never,
    }),
  ),
);

/** One graph's nodes and springs on the device, and the recorded step that moves them. */
export class Simulation {
  iteration: number;
  readonly #engine: Engine;
  readonly #settings: Settings;
  readonly #order: Uint32Array;
  /** Each node's place in the device's arrays. */
  readonly #slots: Uint32Array;
  /** By node, and as if none were pinned. */
  readonly #mobility: Float32Array;
  readonly #springs: SparseMatrix;
  readonly #buffers: Moving & { sizes: DeviceBuffer<'f32'>; slots: DeviceBuffer<'u32'> };
  #step: Program | undefined;

  constructor(engine: Engine, model: Model, settings: Settings, state: State) {
    const { order } = state;
    const slots = inverseOf(order);
    const mobility = mobilityOf(model, settings);
    const sizes = settings.adjustSizes ? picked(model.sizes, order) : new Float32Array(0);
    const bodies = picked(state.bodies, order, 4);
    order.forEach((node, slot) => (bodies[4 * slot + 3] = model.masses[node]));
    const ends = { sources: mapped(model.sources, slots), targets: mapped(model.targets, slots) };
    const csr = csrOfEdges({ ...model, ...ends }, true);

    this.#springs = new SparseMatrix(engine, csr, settings, edgeForceOf(settings) !== undefined);
    try {
      this.#buffers = engine.scope(() => ({
        bodies: engine.buffer(bodies, f32x4),
        motion: engine.buffer(picked(state.motion, order, 4), f32x4),
        control: engine.buffer(state.control, f32x4),
        mobility: engine.buffer(
          picked(
            mobility.map((free, node) => (model.pinned[node] ? 0 : free)),
            order,
          ),
        ),
        sizes: engine.buffer(sizes),
        slots: engine.buffer(slots),
      }));
    } catch (error) {
      this.#springs.dispose();
      throw error;
    }
    this.iteration = state.iteration;
    this.#engine = engine;
    this.#settings = settings;
    this.#order = order;
    this.#slots = slots;
    this.#mobility = mobility;
  }

  /** Queues steps, with no read-back. */
  advance(count: number): void {
    if (this.#order.length === 0) return void (this.iteration += count);
    for (let step = 0; step < count; step++, this.iteration++) {
      this.#step ??= this.#engine.record(() => this.#engine.scope(() => this.#describeStep()));
      this.#step.run();
    }
  }

  /** Frees the step's temporary buffers until the next step. */
  rest(): void {
    this.#step?.dispose();
    this.#step = undefined;
  }

  copyPositionsTo(positions: DeviceBuffer<'f32x2' | 'f32x3'>): void {
    const { slots, bodies } = this.#buffers;
    this.#engine.run(copyPositions(this.#settings.dimensions), slots.length, {
      slots,
      bodies,
      positions,
    });
  }

  /** Stops a node, and pins or frees it. */
  hold(node: number, isPinned: boolean, position?: Float32Array): void {
    const { bodies, motion, mobility } = this.#buffers;
    const slot = this.#slots[node];
    mobility.write(Float32Array.of(isPinned ? 0 : this.#mobility[node]), slot);
    motion.write(new Float32Array(4), slot);
    if (position) bodies.as('f32').write(position, 4 * slot);
  }

  async meanMove(signal?: AbortSignal): Promise<number> {
    return (await this.#buffers.control.read({ signal }))[3];
  }

  async read(signal?: AbortSignal): Promise<State> {
    const held = this.#buffers;
    const [bodies, motion, control] = await Promise.all([
      held.bodies.read({ signal }),
      held.motion.read({ signal }),
      held.control.read({ signal }),
    ]);
    return {
      bodies: picked(bodies, this.#slots, 4),
      motion: picked(motion, this.#slots, 4),
      control,
      order: this.#order,
      iteration: this.iteration,
    };
  }

  shardsPerNode(): Uint32Array {
    return mapped(this.#slots, this.#springs.shardsPerRow());
  }

  dispose(): void {
    this.rest();
    this.#springs.dispose();
    disposeBuffers(this.#buffers);
  }

  #describeStep(): void {
    const [engine, settings] = [this.#engine, this.#settings];
    const { bodies, motion, mobility, control, sizes } = this.#buffers;
    const swarm = { dimensions: settings.dimensions, bodies, sizes };
    const field = repulsionField(
      engine,
      swarm,
      settings.barnesHutOptimize ? settings.barnesHutTheta : 0,
    );
    const pulls = attraction(engine, this.#springs, swarm, settings, () => this.iteration);
    const forces = totalForces(engine, { bodies, motion, mobility, field, pulls }, settings);
    INTEGRATORS[settings.integrator].advance(
      engine,
      { bodies, motion, mobility, control },
      forces,
      settings,
    );
  }
}
