import { proxy, wrap, type Remote } from 'comlink';
import type { Outcome, Progress } from '../worker/job.ts';
import type { Tasks } from '../worker/main.ts';
import { button } from './controls.ts';
import { element, fill, type Child } from './dom.ts';

/** The only way to the worker and to the page that a piece of work has. Once it is over, both are inert. */
export interface Attempt {
  readonly tasks: Remote<Tasks>;
  readonly progress: Progress;
  /** Fires when what it has shown is taken down. */
  readonly signal: AbortSignal;
  /** Says how things stand, while it waits for the user. */
  say(outcome: Outcome): void;
  show(...children: Child[]): void;
  restart(): void;
}

type Work = (attempt: Attempt) => Promise<Outcome | void>;
type State = 'busy' | 'failed' | 'stopped' | NonNullable<Outcome['tone']> | 'idle';

/**
 * One piece of work at a time, in a worker of its own. What the work shows, its controls included, is
 * taken down when other work starts, or when it fails or is stopped. So nothing can be seen, pressed or
 * saved that is not of the latest work.
 */
export class Activity {
  readonly #text = element('output');
  readonly #bar = element('progress');
  readonly #stop = button('Stop', () => this.#abandon('Stopped.', 'stopped'));
  readonly #again = button('Try again', () => this.#restart());
  readonly #status = element('div', 'status', this.#text, this.#bar, this.#stop, this.#again);
  readonly #shown = element('div', 'shown');
  readonly element = element('div', 'activity', this.#status, this.#shown);
  #current = new AbortController();
  #restart = (): void => {};

  /** An activity within another's work ends with that. */
  constructor(within?: AbortSignal) {
    within?.addEventListener('abort', () => this.#abandon('', 'idle'));
    this.#say('', 'idle');
  }

  /** Takes the earlier work down at once, and starts this if nothing else comes first. */
  startAfter(milliseconds: number, text: string, work: Work): void {
    const signal = this.#makeWay(text, work);
    setTimeout(() => signal.aborted || this.start(text, work), milliseconds);
  }

  start(text: string, work: Work): void {
    const signal = this.#makeWay(text, work);
    const ifCurrent =
      <A extends unknown[]>(act: (...args: A) => void) =>
      (...args: A): void => {
        if (!signal.aborted) act(...args);
      };
    const say = ifCurrent((outcome: Outcome | void) =>
      this.#say(outcome?.text ?? '', outcome?.tone ?? 'idle'),
    );
    const fail = ifCurrent((message: string) => this.#abandon(message, 'failed'));
    const progress = ifCurrent((stage: string, fraction?: number) => {
      this.#say(stage, 'busy');
      if (Number.isFinite(fraction)) this.#bar.value = fraction!;
    });
    const show = ifCurrent((...children: Child[]) => this.#show(...children));

    const worker = new Worker(new URL('../worker/main.ts', import.meta.url), { type: 'module' });
    worker.onerror = ({ message }) => fail(message ?? 'The worker did not load.');
    signal.addEventListener('abort', () => worker.terminate());
    let isDone = false;
    // Its messages come by another channel, and so can arrive after its result.
    const report: Progress = (stage, fraction) => void (isDone || progress(stage, fraction));
    work({
      tasks: wrap<Tasks>(worker),
      progress: proxy(report),
      signal,
      say,
      show,
      restart: this.#restart,
    })
      .then(say, (error) => fail(error?.message ?? String(error)))
      .finally(() => {
        isDone = true;
        worker.terminate();
      });
  }

  /** Scrolls to the line that says how it went, if that is out of view or has no room below it. */
  reveal(): void {
    const { top } = this.element.getBoundingClientRect();
    if (top < 0 || top > 0.6 * innerHeight) this.element.scrollIntoView();
  }

  #makeWay(text: string, work: Work): AbortSignal {
    // The page keeps its length until there is something to show, so that it does not jump.
    const height = this.#shown.offsetHeight;
    this.#abandon(text, 'busy');
    this.#shown.style.minHeight = `${height}px`;
    this.#restart = () => this.start(text, work);
    return (this.#current = new AbortController()).signal;
  }

  #show(...children: Child[]): void {
    this.#shown.style.minHeight = '';
    fill(this.#shown, ...children);
  }

  #say(text: string, state: State): void {
    this.#text.value = text;
    this.#status.dataset.state = state;
    this.#bar.removeAttribute('value');
    this.#bar.hidden = this.#stop.hidden = state !== 'busy';
    this.#again.hidden = state !== 'stopped' && state !== 'failed';
  }

  #abandon(text: string, state: State): void {
    this.#current.abort();
    this.#show();
    this.#say(text, state);
  }
}
