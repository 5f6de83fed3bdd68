import { InputError, LimitError, type Allocation, type Command, type Device } from '@isobit/ir';
import { Backlog, type QueuedCommand } from './backlog.ts';
import { checkLive, type BufferOwner, type Lease } from './buffer.ts';
import { isWorthFusing, type Fuser } from './fusion.ts';
import type { EngineOptions } from './options.ts';
import { Pool } from './pool.ts';
import { Profiler, type Profile } from './profiler.ts';
import { Recording, type ProgramOwner } from './program.ts';

/** Long batches go out early, so that the device works while the host is still queueing. */
const LONGEST_BATCH = 512;
/** Small dispatches take as long to queue as to run, and lose no fusion by going sooner. */
const SMALL_WORK_BATCH = 64;

/** Looks, at each wait, at what kernels have left for the host. A read that rejects fails the wait. */
export interface Watcher {
  reads(): Promise<void>[];
}

/** `lease` gives memory that no scope or program owns, and that no queued work touches. */
type WatcherClass<W> = new (
  device: Pick<Device, 'read' | 'write'>,
  lease: (words: number) => Lease,
  options: EngineOptions,
) => W;

/** Orders an engine's work and memory on its device: batching, recording, and leases from the pool. */
export class Queue implements BufferOwner, ProgramOwner {
  profiler: Profiler;
  readonly fuser: Fuser;
  /** For what takes no turn. All work goes through the queue. */
  readonly device: Device;
  /** It runs kernels, so the engine supplies it. */
  writeLanes!: BufferOwner['writeLanes'];
  readonly #options: EngineOptions;
  readonly #watchers = new Map<object, Watcher>();
  readonly #pool: Pool;
  readonly #timed: boolean;
  readonly #backlog = new Backlog((error) => (this.#failure ??= error));
  #batch: QueuedCommand[] = [];
  #recording: Recording | undefined;
  #copyBandwidth: Promise<number | undefined> | undefined;
  #checking: Promise<unknown> | undefined;
  /** Why nothing more can run. */
  #failure: unknown;
  /** One for each wait that has not settled. */
  readonly #rejections = new Set<(error: unknown) => void>();

  constructor(device: Device, fuser: Fuser, options: EngineOptions) {
    const { profile = false } = options;
    this.profiler = new Profiler(profile);
    this.fuser = fuser;
    this.#options = options;
    this.device = device;
    this.#timed = profile && device.info.features.includes('timestamps');
    // Allocating is cheap on the host's own cores, where touching new memory is not.
    const slack = device.info.features.includes('tasks') ? 1 : undefined;
    this.#pool = new Pool(
      {
        allocate: (words) => device.allocate(words),
        free: (allocation) => {
          this.#flush();
          this.#backlog.inTurn(() => device.free(allocation));
        },
      },
      slack,
    );
  }

  /** This queue's watcher of a kind, which is made on first use. */
  watcher<W extends Watcher>(Kind: WatcherClass<W>): W {
    const leaseForGood = (words: number): Lease => {
      this.#flush();
      this.#checkUsable();
      const allocation = this.#pool.acquire(words);
      const anchor = this.#pool.anchorOf(allocation);
      return { owner: this, allocation, anchor, words, disposed: false };
    };
    const inTurn = { read: this.#read.bind(this), write: this.#write.bind(this) };
    if (!this.#watchers.has(Kind))
      this.#watchers.set(Kind, new Kind(inTurn, leaseForGood, this.#options));
    return this.#watchers.get(Kind) as W;
  }

  /** Memory with unspecified contents. An `upload` is written now, so a program may not share it. */
  lease(words: number, purpose: 'upload' | 'scratch'): Lease {
    this.#checkUsable();
    const { backend, limits } = this.device.info;
    if (4 * words > limits.bufferBytes) {
      throw new LimitError(
        `a buffer of ${4 * words} bytes is over the ${backend} limit of ${limits.bufferBytes}`,
      );
    }
    const recording = this.#recording;
    const reusable = purpose === 'scratch';
    const spare = recording && reusable ? recording.spare.takeFor(Math.ceil(words)) : undefined;
    if (spare) recording!.held.delete(spare);
    const allocation = spare ?? this.#pool.acquire(Math.ceil(words));
    const anchor = this.#pool.anchorOf(allocation);
    const isRecorded = recording !== undefined;
    const lease = { owner: this, allocation, anchor, words, disposed: false, isRecorded };
    recording?.anchors.add(anchor);
    recording?.made.set(lease, { reusable });
    return lease;
  }

  release(lease: Lease): void {
    const recording = this.#recording;
    const made = recording?.made.get(lease);
    if (!recording || !made) {
      // A swap that was only recorded has not happened.
      Object.assign(lease, recording?.used.get(lease));
      if (isWorthFusing(lease.allocation)) this.fuser.fuseAcross(this.#batch, lease.allocation);
      return this.#giveBack(lease);
    }
    lease.anchor = undefined;
    recording.made.delete(lease);
    recording.used.delete(lease);
    recording.held.add(lease.allocation);
    if (!made.reusable) return;
    recording.spare.add(lease.allocation);
    const refresh = this.fuser.fuseAcross(recording.commands, lease.allocation);
    if (refresh) recording.refreshers.push(refresh);
  }

  /** Notes that the next command touches a buffer, and gives its memory. */
  use(lease: Lease, what: string): Allocation {
    if (lease.owner !== this) throw new InputError(`${what} belongs to another engine`);
    checkLive(lease, what);
    this.#recording?.use(lease);
    return lease.allocation;
  }

  get isRecording(): boolean {
    return this.#recording !== undefined;
  }

  /** Whether it could take part in a fusion, or stand between two that do. */
  mayFuse(command: QueuedCommand): boolean {
    return (
      this.isRecording ||
      command.kind !== 'dispatch' ||
      command.buffers.some(({ allocation }) => isWorthFusing(allocation))
    );
  }

  /** Has the program that is being recorded, if one is, call this before each run. */
  onReplay(refresh: () => void): void {
    this.#recording?.refreshers.push(refresh);
  }

  /** Runs `work`, whose commands a program that is being recorded keeps as what `written` was made into. */
  lowering(written: () => readonly QueuedCommand[], work: () => void): void {
    if (this.#recording) this.#recording.lowering(written, work);
    else work();
  }

  push(command: QueuedCommand): void {
    this.#checkUsable();
    if (this.#recording) {
      this.#recording.add(command);
      if (command.kind !== 'scatter') return;
      // Its memory may have come straight from the buffers, without `use`.
      for (const allocation of [command.indices, command.values, command.target.allocation])
        this.#recording.anchors.add(this.#pool.anchorOf(allocation));
    } else if (
      this.#batch.push(command) >= (this.mayFuse(command) ? LONGEST_BATCH : SMALL_WORK_BATCH)
    ) {
      this.#flush();
    } else if (this.#batch.length === 1) {
      queueMicrotask(() => this.#flush());
    }
  }

  /** Sends a command off at once, so that it comes before the caller's next use of the device. */
  pushNow(command: Command): void {
    this.#flush();
    const commands = this.#recording?.commands ?? [];
    this.#checkInTime([...commands.filter(({ kind }) => kind === 'deferred'), command]);
    this.push(command);
    this.#flush();
  }

  /** What the device has for sharing with the caller's own code. */
  shared(): object | undefined {
    this.#checkUsable();
    return this.device.shared;
  }

  /** Gives a new buffer its contents, now, even while recording. */
  upload(allocation: Allocation, offset: number, words: Uint32Array): void {
    this.#flush();
    this.#checkUsable();
    if (words.length > 0) this.#write(allocation, offset, words);
  }

  write(allocation: Allocation, offset: number, words: Uint32Array): void {
    this.#checkNotRecording('write from the host');
    this.upload(allocation, offset, words);
  }

  async read(
    allocation: Allocation,
    offset: number,
    words: number,
    spare?: Uint32Array,
  ): Promise<Uint32Array> {
    if (words === 0) return this.finish().then(() => new Uint32Array(0));
    this.#readyToWait();
    const reading = this.#wait(this.#checked(this.#read(allocation, offset, words, spare)));
    return this.profiler.countReadBack(words, reading);
  }

  async finish(): Promise<void> {
    this.#readyToWait();
    await this.#wait(this.#checked(this.#ask(() => this.device.finish())));
  }

  record<R>(describe: () => R): [Recording, R] {
    this.#checkNotRecording('record another');
    const recording = (this.#recording = new Recording());
    try {
      return [recording, describe()];
    } catch (error) {
      this.#recording = undefined;
      this.discard(recording);
      throw error;
    } finally {
      this.#recording = undefined;
      recording.undoSwaps();
    }
  }

  checkRunnable(recording: Recording): void {
    if ([recording, ...recording.included].some(({ discarded }) => discarded))
      throw new InputError('this program has been disposed of');
    for (const lease of recording.used.keys()) this.use(lease, 'a buffer that this program uses');
  }

  replay(recording: Recording): void {
    this.checkRunnable(recording);
    if (this.#recording) {
      for (const program of [recording, ...recording.included])
        this.#recording.included.add(program);
      this.#recording.refreshers.push(...recording.refreshers);
      return this.lowering(
        () => recording.writtenNow(),
        () => recording.advance().forEach((command) => this.push(command)),
      );
    }
    this.#flush();
    this.#checkUsable();
    if (this.#backlog.isWaiting) this.#checkInTime(recording.commands);
    for (const refresh of recording.refreshers) refresh();
    this.#submit(recording.advance());
  }

  discard(recording: Recording): void {
    if (recording.discarded) return;
    recording.discarded = true;
    for (const allocation of recording.held) this.#pool.release(allocation);
    for (const lease of recording.made.keys()) {
      if (!lease.disposed) this.#giveBack(lease);
      lease.disposed = true;
    }
    recording.anchors.clear();
  }

  async profile(reset: boolean): Promise<Profile> {
    await this.finish();
    const probe = this.#timed && (await import('./probe/copy-bandwidth.ts'));
    if (probe) this.#copyBandwidth ??= this.#wait(probe.copyBandwidth(this.device));
    const copyBytesPerSecond = await this.#copyBandwidth;
    const pool = this.#pool;
    const { misses: allocations, liveBytes, peakBytes, reclaimedBytes } = pool;
    const report = this.profiler.report({
      allocations,
      liveBytes,
      peakBytes,
      reclaimedBytes,
      copyBytesPerSecond,
    });
    if (!reset) return report;
    this.profiler = new Profiler(this.profiler.timeline !== undefined);
    [pool.misses, pool.peakBytes, pool.reclaimedBytes] = [0, liveBytes, 0];
    return report;
  }

  async dispose(): Promise<void> {
    this.#batch = [];
    this.#failure = new InputError('this engine has been disposed of');
    for (const reject of this.#rejections) reject(this.#failure);
    await this.device.dispose();
  }

  /**
   * Disposal rejects at once, whatever the device is doing. To a device that is a loss, which a
   * caller that recovers from losses must not take it for.
   */
  #wait<T>(work: Promise<T>): Promise<T> {
    const { collecting } = this.#pool;
    return new Promise((resolve, reject) => {
      this.#rejections.add(reject);
      void (collecting ? work.finally(() => collecting) : work)
        .then(resolve, (error) => reject(this.#failure ?? error))
        .then(() => this.#rejections.delete(reject));
    });
  }

  /** Gives what `waiting` does, unless the work submitted so far passed a bound or failed an assertion. */
  #checked<T>(waiting: Promise<T>): Promise<T> {
    const reads = [...this.#watchers.values()].flatMap((watcher) => watcher.reads());
    if (reads.length > 0) {
      const checking = (this.#checking = Promise.all([this.#checking, ...reads]).finally(() => {
        if (this.#checking === checking) this.#checking = undefined;
      }));
    }
    return this.#checking
      ? Promise.all([waiting, this.#checking]).then(([value]) => value)
      : waiting;
  }

  /** Work that was held back may have failed since the call was made. */
  #ask<T>(call: () => Promise<T>): Promise<T> {
    return this.#backlog.askInTurn(() => (this.#failure ? Promise.reject(this.#failure) : call()));
  }

  #read(
    source: Allocation,
    offset: number,
    words: number,
    spare?: Uint32Array,
  ): Promise<Uint32Array> {
    return this.#ask(() => this.device.read(source, offset, words, spare));
  }

  #write(target: Allocation, offset: number, given: Uint32Array): void {
    const words = this.#backlog.isWaiting ? given.slice() : given;
    this.#backlog.inTurn(() => this.device.write(target, offset, words));
  }

  /** An exchange that was held back would come after the caller's own use of the device. */
  #checkInTime(commands: readonly QueuedCommand[]): void {
    const last = commands.findLastIndex(({ kind }) => kind === 'exchange');
    const isBehind = commands.slice(0, last).some(({ kind }) => kind === 'deferred');
    if (last < 0 || !(isBehind || (this.#backlog.isWaiting && !this.#recording))) return;
    throw new InputError(
      'an earlier kernel is still waiting for results that it must read back, so await engine.finish() before an import or export, and keep the two in separate programs',
    );
  }

  #giveBack(lease: Lease): void {
    this.#pool.release(lease.allocation);
    lease.anchor = undefined;
  }

  #checkUsable(): void {
    if (this.#failure) throw this.#failure;
  }

  #checkNotRecording(action: string): void {
    if (this.#recording) throw new InputError(`a recorded program cannot ${action}`);
  }

  #readyToWait(): void {
    this.#checkNotRecording('wait or read back');
    this.#flush();
    this.#checkUsable();
  }

  #flush(): void {
    const commands = this.#batch;
    this.#batch = [];
    this.#submit(commands);
  }

  #submit(commands: readonly QueuedCommand[]): void {
    let first = 0;
    commands.forEach((command, position) => {
      if (command.kind !== 'deferred') return;
      this.#send(commands.slice(first, position) as Command[]);
      first = position + 1;
      const uniforms = command.uniforms.slice();
      this.#backlog.waitFor(async () =>
        this.#failure ? undefined : command.run(command.allocations, uniforms),
      );
    });
    this.#send((first === 0 ? commands : commands.slice(first)) as Command[]);
  }

  #send(given: readonly Command[]): void {
    if (given.length === 0) return;
    // A program may run again, with other uniforms, before these get their turn.
    const commands = this.#backlog.isWaiting
      ? given.map((each) =>
          each.kind === 'dispatch' ? { ...each, uniforms: each.uniforms.slice() } : each,
        )
      : given;
    this.#backlog.inTurn(() => {
      if (this.#failure) return;
      const onTimed = this.profiler.count(commands);
      try {
        this.device.submit(commands, this.#timed ? onTimed : undefined);
      } catch (error) {
        // A batch may go out from a microtask, where nobody could catch this.
        this.#failure = error;
      }
    });
  }
}
