import { DEFAULT_ITERATIONS } from '@isobit/graph';
import type { Remote } from 'comlink';
import { counted } from '../state/phrases.ts';
import { button, checkbox, toolbar } from '../ui/controls.ts';
import { list } from '../ui/dom.ts';
import type { InputAttempt } from '../ui/input-view.ts';
import { saver } from '../ui/saver.ts';
import { Viewport } from '../ui/viewport.ts';
import type { BackendChoice } from '../worker/job.ts';
import { GraphDrawing } from './drawing.ts';
import { GRAPH_FILES, type GraphSettings } from './fields.ts';
import { Legs } from './legs.ts';
import { searchBox } from './search-box.ts';
import type { Frame, GraphSession, ShownGraph } from './session.ts';

/** The controls only say what is wanted. `play` brings the session there, one call at a time. */
export class Player {
  readonly #attempt: InputAttempt<GraphSettings>;
  readonly #session: Remote<GraphSession>;
  readonly #drawing: GraphDrawing;
  readonly #viewport: Viewport;
  readonly #legs = new Legs();
  readonly #tree = checkbox('Spanning tree', false, () => this.#wake());
  readonly #pause = button('Pause', () => this.#setPlaying(!this.#isPlaying), 'primary');
  #positions: Float32Array = new Float32Array();
  #isPlaying = true;
  #wantsOneStep = false;
  #aboutForest = '';
  #wake = (): void => {};

  constructor(
    attempt: InputAttempt<GraphSettings>,
    session: Remote<GraphSession>,
    graph: ShownGraph,
  ) {
    this.#attempt = attempt;
    this.#session = session;
    this.#drawing = new GraphDrawing(graph);
    this.#drawing.hasNames = attempt.request.files.length > 0;
    this.#viewport = new Viewport('The layout', this.#drawing);
    // Out of sight it rests, so as not to slow the other views.
    addEventListener('hashchange', () => this.#wake(), { signal: attempt.signal });
  }

  /** Ends only by failing, or with its worker. */
  async play(): Promise<never> {
    const choice = this.#attempt.followBackend(() => this.#wake());
    let { backend } = this.#attempt.request;
    this.#legs.begin(await this.#advance(0));
    this.#show();
    for (;;) {
      if (choice.value !== backend) {
        const wanted = choice.value as BackendChoice;
        if (await this.#switchTo(wanted)) backend = wanted;
        else choice.value = backend;
      } else if (this.#tree[1].checked !== (this.#drawing.tree !== undefined)) {
        await this.#toggleTree();
      } else if (this.#wantsOneStep || (this.#isPlaying && this.#viewport.element.isConnected)) {
        await this.#step();
      } else {
        await new Promise<void>((resolve) => (this.#wake = resolve));
      }
    }
  }

  #show(): void {
    const [attempt, drawing, viewport] = [this.#attempt, this.#drawing, this.#viewport];
    const [labels] = checkbox('Labels', drawing.hasNames, () => {
      drawing.hasNames = !drawing.hasNames;
      viewport.redraw();
    });
    const step = button('Step', () => {
      this.#wantsOneStep = true;
      this.#setPlaying(false);
    });
    const search = searchBox(drawing, viewport, () => this.#setPlaying(false));
    attempt.show(
      toolbar(this.#pause, step, button('Restart', attempt.restart), labels, this.#tree[0], search),
      viewport.element,
      saver(attempt, GRAPH_FILES, ({ tasks }, name) => {
        this.#setPlaying(false);
        return tasks.saveGraph(attempt.request, this.#positions, name);
      }),
      this.#legs.element,
      list(drawing.graph.notes.map(attempt.reword)),
    );
    this.#saySize();
  }

  #saySize(): void {
    const { nodeCount, sources } = this.#drawing.graph;
    const [file] = this.#attempt.request.files;
    const size = `${counted(nodeCount, 'node')} and ${counted(sources.length, 'edge')}`;
    this.#attempt.say({ text: `${file ? `${file.name}: ` : ''}${size}${this.#aboutForest}` });
  }

  #setPlaying(isPlaying: boolean): void {
    this.#isPlaying = isPlaying;
    this.#pause.textContent = isPlaying ? 'Pause' : 'Resume';
    this.#wake();
  }

  async #advance(steps: number): Promise<Frame> {
    const frame = await this.#session.advance(steps);
    this.#drawing.moveTo((this.#positions = frame.positions));
    this.#viewport.redraw();
    return frame;
  }

  async #step(): Promise<void> {
    this.#wantsOneStep = false;
    // A back end's first step compiles its shaders, which can take a while.
    const { isFresh } = this.#legs;
    if (isFresh) this.#attempt.progress('Compiling…');
    const [, frame] = await Promise.all([new Promise(requestAnimationFrame), this.#advance(1)]);
    if (isFresh) this.#saySize();
    this.#legs.extend(frame);
    // This is where the command stops.
    if (frame.converged || frame.step % DEFAULT_ITERATIONS === 0) this.#setPlaying(false);
  }

  async #switchTo(backend: BackendChoice): Promise<boolean> {
    this.#attempt.progress('Moving the layout…');
    try {
      await this.#session.switchTo(backend);
    } catch (error) {
      this.#attempt.say({ text: (error as Error).message, tone: 'bad' });
      return false;
    }
    this.#legs.begin(await this.#advance(0));
    this.#saySize();
    return true;
  }

  async #toggleTree(): Promise<void> {
    const forest = this.#tree[1].checked ? await this.#session.forest() : undefined;
    this.#drawing.tree = forest?.edges;
    this.#viewport.redraw();
    this.#aboutForest = forest
      ? `; the lightest spanning forest has ${counted(forest.edges.length, 'edge')} in ${counted(forest.components, 'tree')}, and weighs ${Number(forest.totalWeight.toPrecision(9))}`
      : '';
    this.#saySize();
  }
}
