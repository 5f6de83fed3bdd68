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

/** `choices` has each value with its text. */
export function menu(
  choices: Readonly<Record<string, string>>,
  onchange?: () => void,
): HTMLSelectElement {
  const options = Object.entries(choices).map(([value, text]) => new Option(text, value));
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

export function numberField(properties: Partial<HTMLInputElement>): HTMLInputElement {
  return element('input', { type: 'number', ...properties });
}

export const numberIn = ({ value }: HTMLInputElement): number | undefined =>
  value === '' ? undefined : Number(value);

export function saveButton(text: string, name: string, contents: string): HTMLElement {
  return button(text, () => {
    const href = URL.createObjectURL(new Blob([contents]));
    element('a', { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
