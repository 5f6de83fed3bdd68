import type { Remote } from 'comlink';
import { Activity } from '../ui/activity.ts';
import { button, checkbox, labelled, menu, toolbar } from '../ui/controls.ts';
import { element, fill, list, view } from '../ui/dom.ts';
import { acceptDrops, fileButton } from '../ui/files.ts';
import { backendMenu, counted } from '../ui/results.ts';
import { Viewport } from '../ui/viewport.ts';
import type { Frame, GraphInput, GraphSession } from '../worker/graph.ts';
import type { BackendChoice } from '../worker/job.ts';
import { GraphDrawing } from './graph-drawing.ts';
import { Legs } from './graph-legs.ts';
import { readingForm } from './graph-reading.ts';

/** It pauses itself after each this many. */
const STEPS_PER_RUN = 1000;

/** The controls only say what is wanted. `follow` brings the session there, one call at a time. */
class GraphView {
  readonly #activity = new Activity();
  readonly #viewport = new Viewport('The layout');
  readonly #details = element('div');
  readonly #backend = backendMenu(() => this.#wake());
  readonly #sample = menu({ communities: 'Communities', lace: 'A mesh with holes' }, () => {
    // From a random start, a mesh stays folded.
    this.#multilevel[1].checked = this.#sample.value === 'lace';
    this.#open(this.#sample.value as GraphInput['source']);
  });
  readonly #multilevel = checkbox('Multilevel start', false, () => this.#open(this.#source));
  readonly #reading = readingForm(() => this.#open(this.#source));
  readonly #tree = checkbox('Spanning tree', false, () => this.#wake());
  readonly #play = button('Pause', () => this.#setPlaying(!this.#isPlaying), 'primary');
  readonly element: HTMLElement;
  #source: GraphInput['source'] = 'communities';
  #isPlaying = true;
  #wantsOneStep = false;
  #wake = (): void => {};

  constructor() {
    this.#sample.append(element('option', { value: '', hidden: true }, 'Your file'));
    const openFiles = (files: File[]): void => {
      if (files.length > 1) return this.#activity.say('Drop one graph at a time.', 'failed');
      this.#sample.value = '';
      this.#open(files[0]);
    };
    const whole = view(
      'Graph layout',
      'Drop an edge list, or a CSV, Matrix Market, GEXF, GraphML, GML or JSON file. Switch back end as it runs: the first run carries on unseen, and every step is compared with it.',
      toolbar(
        this.#play,
        button('Step', () => {
          this.#wantsOneStep = true;
          this.#setPlaying(false);
        }),
        button('Restart', () => this.#open(this.#source)),
        labelled('Back end', this.#backend),
        labelled('Sample', this.#sample),
        fileButton('Open a graph…', false, openFiles),
        this.#tree[0],
        this.#multilevel[0],
      ),
      this.#reading.element,
      this.#activity.element,
      this.#viewport.element,
      this.#details,
    );
    this.element = acceptDrops(whole, openFiles, (message) =>
      this.#activity.say(message, 'failed'),
    );
    // Out of sight it rests, so as not to slow the other views.
    addEventListener('hashchange', () => this.#wake());
    this.#open(this.#source);
  }

  #setPlaying(isPlaying: boolean): void {
    this.#isPlaying = isPlaying;
    this.#play.textContent = isPlaying ? 'Pause' : 'Resume';
    this.#wake();
  }

  #open(source: GraphInput['source']): void {
    this.#source = source;
    this.#reading.element.hidden = !(source instanceof File);
    this.#wake = () => {};
    this.#setPlaying(true);
    this.#viewport.element.classList.add('stale');
    fill(this.#details);
    this.#activity.start('Starting…', async (tasks, progress) => {
      const backend = this.#backend.value as BackendChoice;
      const multilevel = this.#multilevel[1].checked;
      const session = await tasks.openGraph(
        { source, reading: this.#reading.options(), backend, multilevel },
        progress,
      );
      await this.#follow(session, backend);
    });
  }

  /** Ends only by failing, or with its worker. */
  async #follow(session: Remote<GraphSession>, backend: BackendChoice): Promise<never> {
    const graph = await session.describe();
    const [drawing, legs] = [new GraphDrawing(graph, (node) => session.nameOf(node)), new Legs()];
    const name = this.#source instanceof File ? `${this.#source.name}: ` : '';
    const size = `${name}${counted(graph.nodeCount, 'node')} and ${counted(graph.sources.length, 'edge')}`;
    const advance = async (steps: number): Promise<Frame> => {
      const frame = await session.advance(steps);
      drawing.moveTo(frame.positions);
      this.#viewport.show(drawing);
      return frame;
    };
    legs.begin(await advance(0));
    fill(this.#details, legs.element, list(graph.notes));
    this.#viewport.element.classList.remove('stale');
    this.#viewport.fit();
    this.#activity.say(size);

    for (;;) {
      if (this.#backend.value !== backend) {
        const wanted = this.#backend.value as BackendChoice;
        this.#activity.say('Moving the layout…', 'busy');
        const failure = await session.switchTo(wanted).catch((error: Error) => error);
        if (failure) {
          this.#backend.value = backend;
          this.#activity.say(failure.message, 'failed');
          continue;
        }
        backend = wanted;
        legs.begin(await advance(0));
        this.#activity.say(size);
      } else if (this.#tree[1].checked !== (drawing.tree !== undefined)) {
        const forest = this.#tree[1].checked ? await session.forest() : undefined;
        drawing.tree = forest?.edges;
        this.#viewport.redraw();
        const found =
          forest &&
          `; the lightest spanning forest has ${counted(forest.edges.length, 'edge')} in ${counted(forest.components, 'tree')}, and weighs ${Number(forest.totalWeight.toPrecision(9))}`;
        this.#activity.say(size + (found ?? ''));
      } else if (this.#wantsOneStep || (this.#isPlaying && this.element.isConnected)) {
        this.#wantsOneStep = false;
        // A back end's first step compiles its shaders, which can take a while.
        if (legs.isFresh) this.#activity.say('Compiling…', 'busy');
        const [, frame] = await Promise.all([new Promise(requestAnimationFrame), advance(1)]);
        if (legs.isFresh) this.#activity.say(size);
        legs.extend(frame);
        if (frame.step % STEPS_PER_RUN === 0) this.#setPlaying(false);
      } else {
        await new Promise<void>((resolve) => (this.#wake = resolve));
      }
    }
  }
}

export const graphView = (): HTMLElement => new GraphView().element;
