import type { Values } from '../state/fields.ts';
import type { Stored } from '../state/stored.ts';

export interface Draft {
  readonly text: string;
  /** Of a bare shader's fields. */
  readonly values: Values;
}

/** Each example keeps what the user has made of it, through changes of example and reloads. */
export class Drafts {
  readonly #stored: Stored;
  readonly #examples: Readonly<Record<string, string>>;
  /** These have the chosen files too, which cannot be stored. */
  readonly #open = new Map<string, Draft>();
  #title: string;

  constructor(stored: Stored, examples: Readonly<Record<string, string>>) {
    this.#stored = stored;
    this.#examples = examples;
    const titles = Object.keys(examples);
    this.#title = titles.find((title) => title === stored.read('example')) ?? titles[0];
  }

  get title(): string {
    return this.#title;
  }

  set title(title: string) {
    this.#stored.write('example', (this.#title = title));
  }

  get current(): Draft {
    return this.#draftOf(this.#title);
  }

  get original(): Draft {
    return { text: this.#examples[this.#title], values: {} };
  }

  isEdited(title = this.#title): boolean {
    const { text, values } = this.#draftOf(title);
    return text !== this.#examples[title] || Object.keys(values).length > 0;
  }

  change(changes: Partial<Draft>): void {
    const { text, values } = { ...this.current, ...changes };
    this.#open.set(this.#title, { text, values });
    const typed = Object.entries(values).filter(([, value]) => typeof value === 'string');
    const kept = this.isEdited() ? { text, values: Object.fromEntries(typed) } : undefined;
    this.#stored.write(`draft/${this.#title}`, kept);
  }

  #draftOf(title: string): Draft {
    const stored = this.#open.get(title) ?? this.#stored.read<Draft>(`draft/${title}`);
    return typeof stored?.text === 'string' ? stored : { text: this.#examples[title], values: {} };
  }
}
