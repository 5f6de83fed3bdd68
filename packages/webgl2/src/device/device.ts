import {
  UnavailableError,
  type Allocation,
  type Command,
  type Device,
  type DeviceInfo,
  type DeviceOptions,
} from '@isobit/ir';
import { ContextUse, type SaveState } from './context-use.ts';
import { createContext, describeContext, type Gl } from './context.ts';
import { Dispatcher } from './dispatcher.ts';
import { Painter } from './painter.ts';
import type { Program } from './programs.ts';
import { Scatterer, type Blending } from './scatterer.ts';
import { textureOf, type TextureAllocation } from './textures.ts';
import { Timer } from './timer.ts';
import { copy, fill, startDownload, upload } from './transfers.ts';

export interface WebGl2Options extends DeviceOptions {
  /** A context to share. Its state is left as it was found, and it outlives the device. */
  readonly context?: WebGL2RenderingContext;
}

/** What a bridge needs of a device. */
export interface Shared {
  readonly context: ContextUse;
  readonly painter: Painter;
}

/** What WebKit calls every renderer. */
const MASKED_NAME = 'Apple GPU';
/** The most samplers that one of the back end's own shaders has. */
const OWN_SAMPLERS = 4;

export async function createWebGl2Device(options: WebGl2Options = {}): Promise<Device> {
  const gl = options.context ?? createContext();
  if (typeof gl.texStorage3D !== 'function') {
    throw new UnavailableError('The context must be a WebGL2RenderingContext');
  }
  const info = describeContext(gl, options);
  const [masked, owners, blending] = await Promise.all([
    info.adapter === MASKED_NAME ? import('./masked-driver.ts') : undefined,
    options.context && import('./owners-state.ts'),
    info.features.includes('blending') ? import('./blending.ts') : undefined,
  ]);
  // Beside its buffers, a pass samples its count and its outputs' last texels.
  const textureUnits = Math.max(info.limits.bindings + 2, OWN_SAMPLERS);
  const saveState = owners && (() => owners.saveState(gl, textureUnits));
  if (gl.isContextLost()) throw new UnavailableError('The WebGL2 context is lost');
  return new WebGl2Device(gl, info, saveState, masked?.drawsSlowly, blending);
}

class WebGl2Device implements Device {
  readonly info: DeviceInfo;
  readonly shared: Shared | undefined;
  readonly #context: ContextUse;
  readonly #painter: Painter;
  readonly #dispatcher: Dispatcher;
  readonly #scatterer: Scatterer;

  constructor(
    gl: Gl,
    info: DeviceInfo,
    saveState?: SaveState,
    drawsSlowly?: (painter: Painter) => boolean,
    blending?: Blending,
  ) {
    const limits = { ...info.limits };
    let { software } = info;
    this.#context = new ContextUse(gl, saveState);
    this.#painter = new Painter(gl, info);
    this.#context.run(() => {
      limits.outputs = this.#painter.mostTargets(limits.outputs);
      // Software that hides its name may be llvmpipe.
      if (drawsSlowly?.(this.#painter)) software = this.#painter.mustAwait = true;
    });
    this.info = { ...info, limits, software };
    this.#dispatcher = new Dispatcher(this.#painter, limits);
    this.#scatterer = new Scatterer(this.#painter, limits, blending);
    if (saveState) this.shared = { context: this.#context, painter: this.#painter };
  }

  allocate(words: number): TextureAllocation {
    const { textures } = this.#painter;
    textures.requireFit(words, 'A buffer');
    // A device that has failed gives no texture, and will never look for one.
    return { words, texture: this.#context.run(() => textures.forWords(words))! };
  }

  free(allocation: Allocation): void {
    this.#context.run(() => this.#painter.textures.releaseWithSpares(textureOf(allocation)));
  }

  write(target: Allocation, offset: number, data: Uint32Array): void {
    this.#context.run(() => upload(this.#painter, target, offset, data));
  }

  async read(source: Allocation, offset: number, words: number): Promise<Uint32Array> {
    if (words === 0) return this.#context.wait(() => new Uint32Array(0));
    const download = this.#context.run(() => startDownload(this.#painter, source, offset, words));
    try {
      return await this.#context.wait(() => download!.collect());
    } finally {
      if (download) this.#context.release(() => this.#painter.gl.deleteBuffer(download.buffer));
    }
  }

  submit(commands: readonly Command[], onTimed?: (milliseconds: number[]) => void): void {
    const { gl } = this.#painter;
    const timer = onTimed && this.info.features.includes('timestamps') ? new Timer(gl) : undefined;
    this.#context.run(() => {
      // All programs link side by side, and are waited for before the driver is given other work.
      const passes = commands.flatMap((command) => this.#prepare(command));
      for (const { program } of passes) program();
      for (const command of commands) {
        if (timer) timer.time(() => this.#execute(command));
        else this.#execute(command);
      }
    });
    if (!timer) return;
    void this.#context
      .wait(
        () => timer.milliseconds(),
        () => timer.isReady(),
      )
      // The next read or finish reports a failure.
      .then(onTimed, () => {})
      .finally(() => this.#context.release(() => timer.release()));
  }

  finish(): Promise<void> {
    return this.#context.wait(() => {});
  }

  async dispose(): Promise<void> {
    this.#context.release(() => {
      this.#painter.textures.releaseAll();
      this.#painter.programs.releaseAll();
    });
    await this.#context.close();
  }

  #prepare(command: Command): readonly { readonly program: Program }[] {
    if (command.kind === 'dispatch') return this.#dispatcher.prepare(command);
    return command.kind === 'scatter' ? this.#scatterer.prepare(command) : [];
  }

  #execute(command: Command): void {
    switch (command.kind) {
      case 'dispatch':
        return this.#dispatcher.run(command);
      case 'scatter':
        return this.#scatterer.run(command);
      case 'exchange':
        return command.run();
      case 'fill': {
        const { target, offset, words, value } = command;
        return fill(this.#painter, target, offset, offset + words, [value, value, value, value]);
      }
      case 'copy': {
        const { source, sourceOffset, target, offset, words } = command;
        return copy(this.#painter, source, sourceOffset, target, offset, words);
      }
    }
  }
}
