import { settingsOf, type Fields, type Settings } from '../state/fields.ts';
import { inputOf, SAMPLE, type Input } from '../state/input.ts';
import { inPageTerms } from '../state/wording.ts';
import type { BackendChoice, Outcome, Request } from '../worker/job.ts';
import { Activity, type Attempt } from './activity.ts';
import { button, labelled, toolbar } from './controls.ts';
import { view } from './dom.ts';
import { acceptDrops, fileButton } from './files.ts';
import { Form } from './form.ts';
import { backendMenu } from './results.ts';

export interface InputAttempt<S> extends Attempt {
  readonly input: Input;
  readonly request: Request<S>;
  /** Puts a message from the library in the page's terms. */
  reword(message: string): string;
  /** Has changes to the menu of back ends reported, for as long as this lasts, in place of a new start. */
  followBackend(onchange: () => void): HTMLSelectElement;
}

export interface InputView<F extends Fields> {
  readonly title: string;
  readonly lead: string;
  readonly takes: 'file' | 'files' | 'folder';
  fieldsFor(input: Input): F;
  /** For a view whose files may come one after another. */
  receive?(files: readonly File[], current: Input): Promise<Input>;
  present(attempt: InputAttempt<Settings<F>>): Promise<Outcome>;
}

/** A view of one input. Every control here replaces that input or runs it again, so none can go dead. */
export function inputView<F extends Fields>(spec: InputView<F>): HTMLElement {
  const activity = new Activity();
  let input = SAMPLE;
  let follower: { signal: AbortSignal; onchange(): void } | undefined;

  function show(next: Input): void {
    input = next;
    const fields = spec.fieldsFor(next);
    form.show(fields, next.values);
    const reword = (message: string): string => inPageTerms(message, fields);
    activity.start('Starting…', async (attempt) => {
      try {
        const settings = settingsOf(fields, next.values);
        return await spec.present({
          ...attempt,
          input: next,
          request: { files: next.files, settings, backend: backend.value as BackendChoice },
          reword,
          followBackend(onchange) {
            follower = { signal: attempt.signal, onchange };
            return backend;
          },
        });
      } catch (error) {
        const message = reword((error as Error).message);
        form.unfoldFor(message, fields);
        throw new Error(message, { cause: error });
      }
    });
  }

  /** Each opening waits for the one before it, whose files it may add to. */
  let opened = Promise.resolve();
  function open(found: File[] | Promise<File[]>): void {
    opened = opened
      .then(async () => {
        const files = await found;
        if (files.length === 0) throw new Error('That folder has no files.');
        show((await spec.receive?.(files, input)) ?? inputOf(files));
      })
      .catch((error: Error) => activity.start('', () => Promise.reject(error)))
      .then(() => activity.reveal());
  }

  const form = new Form((key, value) =>
    show({ ...input, values: { ...input.values, [key]: value } }),
  );
  const backend = backendMenu(() =>
    follower && !follower.signal.aborted ? follower.onchange() : show(input),
  );
  const { title, lead, takes } = spec;
  const controls = toolbar(
    takes === 'file'
      ? fileButton('Open a file…', 'file', open)
      : fileButton('Open files…', 'files', open),
    takes === 'folder' && fileButton('Open a folder…', 'folder', open),
    button('Use the sample', () => show(SAMPLE)),
    labelled('Back end', backend),
  );
  show(input);
  return acceptDrops(view(title, lead, controls, form.element, activity.element), open);
}
