import type { Saved } from '../worker/saved.ts';
import { Activity, type Attempt } from './activity.ts';
import { button, download, labelled, menu, toolbar } from './controls.ts';
import { element } from './dom.ts';

/**
 * Saves one of `files`, which has a description of each by its name. It belongs to the work whose result
 * it saves, and goes when that does. Stopping it, or its failure, leaves that result alone.
 */
export function saver<Name extends string>(
  owner: Pick<Attempt, 'signal'> & { reword?(message: string): string },
  files: Readonly<Partial<Record<Name, string>>>,
  write: (attempt: Attempt, name: Name) => Promise<Saved>,
): HTMLElement {
  const { signal, reword = (message) => message } = owner;
  const [activity, choice] = [new Activity(signal), menu(files as Record<Name, string>)];
  const save = (): void => {
    const chosen = choice.value as Name;
    activity.start('Writing…', async (attempt) => {
      const { name, contents, notes } = await write(attempt, chosen).catch((error: Error) => {
        throw new Error(reword(error.message));
      });
      attempt.signal.throwIfAborted();
      download(contents, name);
      return { text: [`Saved ${name}.`, ...notes.map(reword)].join('\n') };
    });
  };
  const controls = toolbar(labelled('File', choice), button('Save', save));
  return element('div', 'saver', controls, activity.element);
}
