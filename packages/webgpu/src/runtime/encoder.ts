import { COPY_DST, UNIFORM } from './flags.ts';
import type { Heap } from './memory.ts';
import type { DispatchStep, Step } from './planner.ts';
import type { Timer } from './timer.ts';

const FIRST_PARAMS_WORDS = 0x1000;

/** Encodes and submits steps. Dispatches share a pass until a copy or a clear must come between. */
export class Encoder {
  readonly #device: GPUDevice;
  readonly #heap: Heap;
  readonly #layout: GPUBindGroupLayout;
  readonly #alignment: number;
  readonly #mostWork: number;
  /** All of a submission's uniform blocks. The queue's order lets the next one overwrite them. */
  #words = new Uint32Array(0);
  #buffer: GPUBuffer | undefined;
  /** What `#buffer` holds. */
  #uploaded = new Uint32Array(0);
  /** Bind groups for `#buffer`, by the size of the block. */
  readonly #groups = new Map<number, GPUBindGroup>();
  #used = 0;
  /** One for each submit. The last is being written, and holds `#work`. */
  #encoders: GPUCommandEncoder[] = [];
  #work = 0;
  #pass: GPUComputePassEncoder | undefined;
  #last: DispatchStep | undefined;

  constructor(device: GPUDevice, heap: Heap, paramsLayout: GPUBindGroupLayout, mostWork: number) {
    this.#mostWork = mostWork;
    this.#device = device;
    this.#heap = heap;
    this.#layout = paramsLayout;
    this.#alignment = device.limits.minUniformBufferOffsetAlignment / 4;
  }

  /** Takes each command's steps. A timer needs a pass for each command. */
  submit(commands: readonly (readonly Step[])[], timer?: Timer): void {
    this.#reserve(commands);
    this.#encoders = [this.#device.createCommandEncoder()];
    this.#work = 0;
    commands.forEach((steps, position) => {
      if (timer) this.#encodeTimed(steps, timer.writesFor(position));
      else for (const step of steps) this.#encode(step);
    });
    this.#endPass();
    timer?.resolve(this.#encoder);
    this.#upload();
    for (const encoder of this.#encoders.splice(0)) this.#device.queue.submit([encoder.finish()]);
  }

  /** Only the blocks up to the last change, so work that repeats uploads nothing. */
  #upload(): void {
    const [words, uploaded] = [this.#words, this.#uploaded];
    let end = this.#used;
    while (end > 0 && words[end - 1] === uploaded[end - 1]) end--;
    if (end === 0) return;
    uploaded.set(words.subarray(0, end));
    this.#device.queue.writeBuffer(this.#buffer!, 0, words, 0, end);
  }

  get #encoder(): GPUCommandEncoder {
    return this.#encoders.at(-1)!;
  }

  #spaceFor({ params }: DispatchStep): number {
    return Math.ceil(params.length / this.#alignment) * this.#alignment;
  }

  #reserve(commands: readonly (readonly Step[])[]): void {
    let needed = 0;
    for (const steps of commands) {
      for (const step of steps) if (step.kind === 'dispatch') needed += this.#spaceFor(step);
    }
    this.#used = 0;
    this.#pass = this.#last = undefined;
    if (needed <= this.#words.length) return;
    if (this.#buffer) this.#heap.destroy(this.#buffer);
    this.#words = new Uint32Array(Math.max(needed, 2 * this.#words.length, FIRST_PARAMS_WORDS));
    this.#uploaded = new Uint32Array(this.#words.length);
    this.#buffer = this.#heap.create('isobit params', this.#words.byteLength, UNIFORM | COPY_DST);
    this.#groups.clear();
  }

  #encodeTimed(
    steps: readonly Step[],
    timestampWrites: Required<GPUComputePassTimestampWrites>,
  ): void {
    const { querySet, beginningOfPassWriteIndex, endOfPassWriteIndex } = timestampWrites;
    const work = steps.reduce(
      (sum, step) => sum + (step.kind === 'dispatch' ? step.work : Infinity),
      this.#work,
    );
    const isOnePass = work <= this.#mostWork;
    this.#pass = this.#encoder.beginComputePass({
      timestampWrites: isOnePass ? timestampWrites : { querySet, beginningOfPassWriteIndex },
    });
    for (const step of steps) this.#encode(step);
    this.#endPass();
    // Only a pass can write a timestamp, so copies and slices are timed between two of them.
    if (isOnePass) return;
    this.#encoder.beginComputePass({ timestampWrites: { querySet, endOfPassWriteIndex } }).end();
  }

  #encode(step: Step): void {
    if (step.kind === 'dispatch') {
      this.#makeRoom(step.work);
      return this.#dispatch((this.#pass ??= this.#encoder.beginComputePass()), step);
    }
    this.#endPass();
    const encoder = this.#encoder;
    if (step.kind === 'exchange') return step.run(encoder);
    const { buffer, offset, words } = step.target;
    if (step.kind === 'clear') encoder.clearBuffer(buffer, 4 * offset, 4 * words);
    else encoder.copyBufferToBuffer(step.source, 4 * step.from, buffer, 4 * offset, 4 * words);
  }

  /** A watchdog times each submit, so a full one is closed. */
  #makeRoom(work: number): void {
    if (this.#work > 0 && this.#work + work > this.#mostWork) {
      this.#endPass();
      this.#encoders.push(this.#device.createCommandEncoder());
      this.#work = 0;
    }
    this.#work += work;
  }

  #dispatch(pass: GPUComputePassEncoder, step: DispatchStep): void {
    const { compiled, group, grid, params, uniforms, places } = step;
    const [last, words, start] = [this.#last, this.#words, this.#used];
    this.#last = step;
    if (last?.compiled !== compiled) pass.setPipeline(compiled.pipeline!);
    if (last?.group !== group) pass.setBindGroup(1, group);

    words.set(params, start);
    for (let k = 0; k < places.length; k++) words[start + places[k]] = uniforms[k];
    // A loop of like dispatches binds one block, and uploads no other.
    const space = this.#spaceFor(step);
    let isBound = last?.params.length === params.length;
    for (let k = start; isBound && k < start + params.length; k++)
      isBound = words[k] === words[k - space];
    if (!isBound) {
      pass.setBindGroup(0, this.#groupFor(params.byteLength), [4 * start]);
      this.#used += space;
    }
    if ('indirect' in grid) pass.dispatchWorkgroupsIndirect(grid.indirect, 0);
    else pass.dispatchWorkgroups(grid[0], grid[1], grid[2]);
  }

  #groupFor(size: number): GPUBindGroup {
    if (!this.#groups.has(size)) {
      const entries = [{ binding: 0, resource: { buffer: this.#buffer!, size } }];
      this.#groups.set(size, this.#device.createBindGroup({ layout: this.#layout, entries }));
    }
    return this.#groups.get(size)!;
  }

  #endPass(): void {
    this.#pass?.end();
    this.#pass = this.#last = undefined;
  }
}
