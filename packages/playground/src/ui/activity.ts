import { proxy, wrap, type Remote } from 'comlink';
import type { Progress } from '../worker/job.ts';
import type { Tasks } from '../worker/main.ts';
import { button } from './controls.ts';
import { element } from './dom.ts';

type Work = (tasks: Remote<Tasks>, progress: Progress) => Promise<string | void>;

/** One piece of work at a time, each in a worker of its own, and a line that says how it is going. */
export class Activity {
  readonly #text = element('output');
  readonly #bar = element('progress');
  readonly #stop = button('Stop', () => this.#end('Stopped.'));
  readonly element = element('div', 'status', this.#text, this.#bar, this.#stop);
  #worker?: Worker;

  constructor() {
    this.say('');
  }

  /** Ends any earlier work. What `work` returns or throws is the last word. */
  start(text: string, work: Work): void {
    this.#end('');
    const worker = new Worker(new URL('../worker/main.ts', import.meta.url), { type: 'module' });
    this.#worker = worker;
    const end = (last: string | void, state?: 'failed'): void => {
      if (this.#worker === worker) this.#end(last ?? '', state);
    };
    const progress: Progress = (stage, fraction) => {
      if (this.#worker !== worker) return;
      this.say(stage, 'busy');
      if (Number.isFinite(fraction)) this.#bar.value = fraction!;
    };
    worker.onerror = ({ message }) => end(message ?? 'The worker did not load.', 'failed');
    progress(text);
    work(wrap<Tasks>(worker), proxy(progress)).then(end, (error) =>
      end(error?.message ?? String(error), 'failed'),
    );
  }

  say(text: string, state: 'busy' | 'failed' | 'idle' = 'idle'): void {
    this.#text.value = text;
    this.element.dataset.state = state;
    this.#bar.removeAttribute('value');
    this.#bar.hidden = this.#stop.hidden = state !== 'busy';
  }

  #end(text: string, state?: 'failed'): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.say(text, state);
  }
}
