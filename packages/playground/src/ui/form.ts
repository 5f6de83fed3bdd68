import {
  ANSWERS,
  valueOf,
  type Field,
  type Fields,
  type Value,
  type Values,
} from '../state/fields.ts';
import { namesOf } from '../state/phrases.ts';
import { button, checkbox, labelled, menu, toolbar } from './controls.ts';
import { element, fill } from './dom.ts';
import { fileButton } from './files.ts';

interface Control {
  readonly element: HTMLElement;
  show(value: Value): void;
}

function filesControl(field: Field & { kind: 'files' }, set: (value: Value) => void): Control {
  const chosen = element('span', 'chosen');
  const clear = Object.assign(
    button('×', () => set([])),
    { ariaLabel: `Remove ${field.label}` },
  );
  return {
    element: element(
      'div',
      { className: 'field', role: 'group', ariaLabel: field.label },
      element('span', {}, field.label),
      chosen,
      clear,
      fileButton('Choose…', field.multiple ? 'files' : 'file', set),
    ),
    show(files) {
      chosen.textContent = namesOf(files as File[]);
      chosen.hidden = clear.hidden = files.length === 0;
    },
  };
}

function controlOf(field: Field, set: (value: Value) => void): Control {
  const { label, kind, initial, hint = initial ?? 'auto' } = field;
  if (field.kind === 'files') return filesControl(field, set);
  if (kind === 'check') {
    const [whole, box] = checkbox(label, false, () => set(box.checked ? 'yes' : 'no'));
    return { element: whole, show: (value) => void (box.checked = value === 'yes') };
  }
  const choices = field.kind === 'menu' ? field.choices : kind === 'answer' && ANSWERS;
  const control = choices
    ? menu(choices)
    : element('input', {
        placeholder: hint,
        className: kind,
        inputMode: kind === 'whole' ? 'numeric' : 'text',
        autocapitalize: 'off',
        spellcheck: false,
      });
  if (choices && initial === undefined) control.prepend(new Option(hint, ''));
  control.onchange = () => set(control.value.trim() && control.value);
  return {
    element: labelled(label, control),
    show: (value) => void (control.value = value as string),
  };
}

/** Controls that show a set of values and report changes to it. They keep no state of their own. */
export class Form {
  readonly element = element('div', 'form');
  readonly #set: (key: string, value: Value) => void;
  readonly #folds = new Map<string, HTMLDetailsElement>();
  /** By key and description, so that a control stays, with its focus, for as long as its field does. */
  #controls = new Map<string, Control & { shown?: Value }>();

  constructor(set: (key: string, value: Value) => void) {
    this.#set = set;
  }

  show(fields: Fields, values: Values): void {
    const [earlier, focused] = [this.#controls, document.activeElement];
    const groups = new Map<string | undefined, HTMLElement[]>([[undefined, []]]);
    this.#controls = new Map();
    for (const [key, field] of Object.entries(fields).filter(([, { isHidden }]) => !isHidden)) {
      const id = JSON.stringify([key, field]);
      const control: Control & { shown?: Value } =
        earlier.get(id) ??
        controlOf(field, (value) => {
          control.shown = undefined;
          this.#set(key, value);
        });
      const value = valueOf(field, values[key]);
      // Otherwise what is half typed would be lost.
      if (value !== control.shown) control.show((control.shown = value));
      this.#controls.set(id, control);
      groups.set(field.group, [...(groups.get(field.group) ?? []), control.element]);
    }
    if (String([...earlier.keys()]) === String([...this.#controls.keys()])) return;
    fill(
      this.element,
      ...[...groups].map(([title, controls]) =>
        title ? this.#fold(title, toolbar(...controls)) : toolbar(...controls),
      ),
    );
    if (this.element.contains(focused)) (focused as HTMLElement).focus();
  }

  /** Unfolds the controls that a message names. */
  unfoldFor(message: string, fields: Fields): void {
    for (const { label, group } of Object.values(fields)) {
      const fold = this.#folds.get(group!);
      if (fold && message.includes(`“${label}`)) fold.open = true;
    }
  }

  #fold(title: string, controls: HTMLElement): HTMLElement {
    const fold = this.#folds.get(title) ?? element('details');
    this.#folds.set(title, fold);
    fill(fold, element('summary', {}, title), controls);
    return fold;
  }
}
