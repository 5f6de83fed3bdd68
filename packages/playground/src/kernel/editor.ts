import { autocompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { bracketMatching, indentOnInput } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { Compartment, EditorState, type Extension } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { element } from '../ui/dom.ts';
import { LANGUAGES, THEME } from './highlighting.ts';
import { isWgsl } from './language.ts';
import { lineIn } from './places.ts';

const common = (label: string): Extension => [
  THEME,
  lineNumbers(),
  keymap.of(searchKeymap),
  EditorView.contentAttributes.of({ 'aria-label': label }),
];

const languageOf = (text: string): Extension => LANGUAGES[isWgsl(text) ? 'WGSL' : 'TypeScript'];

export function codePane(
  label: string,
  code: string,
  language: keyof typeof LANGUAGES,
  signal: AbortSignal,
): HTMLElement {
  const parent = element('div', 'pane');
  const extensions = [common(label), LANGUAGES[language], EditorState.readOnly.of(true)];
  const view = new EditorView({ parent, root: document, doc: code, extensions });
  signal.addEventListener('abort', () => view.destroy());
  return parent;
}

export class Editor {
  readonly element = element('div', 'pane source');
  readonly #view = new EditorView({ parent: this.element, root: document });
  readonly #language = new Compartment();
  readonly #extensions: Extension;

  constructor(onEdit: (text: string) => void, onRun: () => void) {
    const run = { key: 'Mod-Enter', run: () => (onRun(), true) };
    this.#extensions = [
      common('Source'),
      [history(), indentOnInput(), bracketMatching(), closeBrackets(), autocompletion()],
      keymap.of([run, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, indentWithTab]),
      EditorState.transactionExtender.of(({ docChanged, newDoc }) =>
        docChanged ? { effects: this.#language.reconfigure(languageOf(newDoc.toString())) } : null,
      ),
      EditorView.updateListener.of(
        ({ docChanged, state }) => docChanged && onEdit(state.doc.toString()),
      ),
    ];
  }

  /** Starts on another text, with a history of its own. */
  open(doc: string): void {
    const extensions = [this.#extensions, this.#language.of(languageOf(doc))];
    this.#view.setState(EditorState.create({ doc, extensions }));
  }

  /** As an edit, which can be undone. */
  replace(insert: string): void {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
  }

  /** Underlines the lines that messages start with. */
  mark(messages: readonly string[]): void {
    const { state } = this.#view;
    const diagnostics = messages.flatMap((message) => {
      const line = lineIn(message);
      if (!line) return [];
      const { from, to, text } = state.doc.line(Math.min(line, state.doc.lines));
      return {
        from: from + Math.max(text.search(/\S/), 0),
        to,
        severity: 'error' as const,
        message,
      };
    });
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }
}
