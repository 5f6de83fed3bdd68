import type { Remote } from 'comlink';
import type { BackendName } from 'isobit';
import { Stored } from '../state/stored.ts';
import { Activity, type Attempt } from '../ui/activity.ts';
import { button, checkbox, guardLeaving, labelled, menu, toolbar } from '../ui/controls.ts';
import { element, fill, list, view } from '../ui/dom.ts';
import { Form } from '../ui/form.ts';
import { BACKEND_TITLES } from '../ui/results.ts';
import type { Outcome } from '../worker/job.ts';
import { comparison, type Turn } from './comparison.ts';
import { Drafts } from './drafts.ts';
import { codePane, Editor } from './editor.ts';
import { KERNEL_EXAMPLES } from './examples.ts';
import { resultView } from './result-view.ts';
import type { KernelSession } from './session.ts';
import { verdictOn } from './verdict.ts';

const TYPING_PAUSE_MS = 500;

class KernelView {
  readonly #stored = new Stored();
  readonly #drafts = new Drafts(this.#stored, KERNEL_EXAMPLES);
  readonly #activity = new Activity();
  readonly #editor = new Editor(
    (text) => this.#edit(text),
    () => this.#runInView(),
  );
  readonly #form = new Form((key, value) => {
    this.#drafts.change({ values: { ...this.#drafts.current.values, [key]: value } });
    this.#update(true);
  });
  readonly #example = menu(Object.keys(KERNEL_EXAMPLES), () => {
    this.#drafts.title = this.#example.value;
    this.#open();
  });
  readonly #restore = button('Restore the example', () => {
    this.#drafts.change(this.#drafts.original);
    this.#editor.replace(this.#drafts.current.text);
    this.#update(true);
  });
  readonly #fast = checkbox('Fast mode', false, () => this.#update(true));
  readonly #language = menu({ WGSL: 'WGSL, for WebGPU', GLSL: 'GLSL, for WebGL2' });
  readonly element = view(
    'Kernel editor',
    'Write TypeScript, with all of isobit/lang and fromWgsl in scope, and end with run(kernel, count, arguments). Typed arrays become buffers. Or paste a WGSL compute shader by itself. This browser keeps your edits.',
    toolbar(
      Object.assign(
        button('Run on every back end', () => this.#runInView(), 'primary'),
        { title: 'Ctrl+Enter' },
      ),
      labelled('Example', this.#example),
      this.#fast[0],
      this.#restore,
    ),
    element(
      'div',
      'workbench',
      element('div', {}, this.#editor.element, this.#form.element),
      this.#activity.element,
    ),
  );

  constructor() {
    guardLeaving(() => this.#stored.isAtRisk && this.#hasEdits);
    this.#example.value = this.#drafts.title;
    this.#open();
  }

  get #hasEdits(): boolean {
    return Object.keys(KERNEL_EXAMPLES).some((title) => this.#drafts.isEdited(title));
  }

  #open(): void {
    this.#editor.open(this.#drafts.current.text);
    this.#form.show({}, {});
    // A draft may be what hung the GPU last time, so it waits to be run.
    this.#update(!this.#drafts.isEdited());
  }

  #edit(text: string): void {
    this.#drafts.change({ text });
    this.#markEdited();
    this.#activity.startAfter(TYPING_PAUSE_MS, 'Translating…', (attempt) =>
      this.#work(attempt, false),
    );
  }

  #runInView(): void {
    this.#update(true);
    this.#activity.reveal();
  }

  #markEdited(): void {
    for (const option of this.#example.options)
      option.text = option.value + (this.#drafts.isEdited(option.value) ? ' (edited)' : '');
    this.#restore.hidden = !this.#drafts.isEdited();
  }

  #update(runs: boolean): void {
    this.#markEdited();
    this.#activity.start('Translating…', (attempt) => this.#work(attempt, runs));
  }

  async #work(attempt: Attempt, runs: boolean): Promise<Outcome> {
    const { tasks, signal, show } = attempt;
    const draft = this.#drafts.current;
    this.#editor.mark([]);
    const session = await tasks.openKernel({ ...draft, isFast: this.#fast[1].checked });
    const fields = await session.fields();
    signal.throwIfAborted();
    this.#form.show(fields, draft.values);
    const shaders = await session.translate().catch((error: Error) => {
      if (!signal.aborted) this.#editor.mark([error.message]);
      throw error;
    });
    signal.throwIfAborted();

    const [results, shader] = [element('div'), element('div')];
    const showShader = (): void => {
      const language = this.#language.value as keyof typeof shaders;
      fill(shader, codePane('Generated shader', shaders[language], language, signal));
    };
    this.#language.onchange = showShader;
    show(results, toolbar(labelled('Shader', this.#language)), shader);
    showShader();
    if (runs) return this.#compare(attempt, session, results);
    fill(results, list((await session.findings()).notes));
    return { text: 'Translated. Run it to compare the back ends.' };
  }

  async #compare(
    { progress, signal }: Attempt,
    session: Remote<KernelSession>,
    target: HTMLElement,
  ): Promise<Outcome> {
    const turns: Turn[] = [];
    for (const backend of Object.keys(BACKEND_TITLES) as BackendName[]) {
      progress(`Running on ${BACKEND_TITLES[backend]}…`);
      turns.push({ backend, ...(await session.run(backend)) });
      fill(target, comparison(turns, (await session.findings()).doubts));
    }
    const { doubts, races, notes } = await session.findings();
    signal.throwIfAborted();
    const runs = turns.filter((turn) => 'digest' in turn);
    const failures = turns.flatMap((turn) =>
      'problem' in turn && turn.isAvailable ? turn.problem : [],
    );
    const problems = [...new Set(failures), ...races];
    this.#editor.mark(problems);
    if (runs.length === 0) throw new Error(problems.join('\n') || 'No back end is available.');
    fill(
      target,
      list(problems, 'problems'),
      list(notes),
      resultView(runs, signal),
      comparison(turns, doubts),
    );
    return verdictOn(
      runs.map(({ digest }) => digest),
      failures.length,
      doubts,
    );
  }
}

export default (): HTMLElement => new KernelView().element;
