import { element, type Child } from './dom.ts';

export function toolbar(...controls: Child[]): HTMLElement {
  return element('div', 'toolbar', ...controls);
}

export function button(text: string, onclick: () => void, className = ''): HTMLButtonElement {
  return element('button', { type: 'button', onclick, className }, text);
}

export function labelled(text: string, control: HTMLElement): HTMLElement {
  control.ariaLabel = text;
  return element('label', 'field', element('span', {}, text), control);
}

/** `choices` has each value with its text, or texts that are their own values. */
export function menu(
  choices: Readonly<Record<string, string>> | readonly string[],
  onchange?: () => void,
): HTMLSelectElement {
  const options = Object.entries(choices).map(
    ([value, text]) => new Option(text, Array.isArray(choices) ? text : value),
  );
  return element('select', { onchange }, ...options);
}

export function checkbox(
  text: string,
  checked: boolean,
  onchange?: () => void,
): [label: HTMLElement, box: HTMLInputElement] {
  const box = element('input', { type: 'checkbox', checked, onchange });
  return [element('label', 'check', box, text), box];
}

export function download(contents: Blob, name: string): void {
  const href = URL.createObjectURL(contents);
  element('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Has the browser ask before the page is left, at times when that would lose something. */
export function guardLeaving(wouldLose: () => boolean): void {
  addEventListener('beforeunload', (event) => {
    if (wouldLose()) event.preventDefault();
  });
}
