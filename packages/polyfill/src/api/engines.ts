import { createEngine, type Engine, type EngineInfo, type EngineOptions } from '@isobit/engine';

/**
 * Opens an engine for each device. An adapter must say what it has before it is asked for a device,
 * so the first engine is opened early and kept, however many adapters are asked for.
 */
export class Engines {
  readonly #options: EngineOptions;
  #spare: Promise<Engine> | undefined;
  #info: EngineInfo | undefined;

  constructor(options: EngineOptions) {
    this.#options = options;
  }

  async info(): Promise<EngineInfo> {
    try {
      return (this.#info ??= (await (this.#spare ??= this.#open())).info);
    } catch (error) {
      this.#spare = undefined;
      throw error;
    }
  }

  async take(): Promise<Engine> {
    const engine = this.#spare ?? this.#open();
    this.#spare = undefined;
    return engine;
  }

  /** After a loss, the best back end may be another. */
  reconsider(): void {
    this.#info = undefined;
  }

  #open(): Promise<Engine> {
    const { onWarning = (message) => console.warn(message) } = this.#options;
    // One shader can become several kernels, each with the same race.
    const said = new Set<string>();
    return createEngine({
      ...this.#options,
      onWarning: (message) => void (said.size < said.add(message).size && onWarning(message)),
    });
  }
}
