/** Numbered, coloured code: JavaScript, WGSL and GLSL are alike enough for one scanner. */
import { element, fill } from './dom.ts';

const KEYWORDS =
  'break|const|continue|else|fn|for|function|highp|if|in|layout|let|loop|new|of|precision|return|struct|var|void|while';
const TOKEN = new RegExp(
  `(//.*)|('[^']*')|(\\b(?:${KEYWORDS})\\b|[@#]\\w+)|(\\b\\d[\\w.]*)|(\\b(?:[fiu]32\\w*|[biu]?vec\\d\\w?|u?int|float|bool)\\b)`,
);
const KINDS = ['', 'comment', 'string', 'keyword', 'number', 'type'];

export function showCode(target: HTMLElement, code: string): void {
  const lines = document.createDocumentFragment();
  for (const line of code.split('\n')) {
    const pieces = line.split(TOKEN).map((text, at) => {
      const kind = KINDS[at % KINDS.length];
      return text && kind ? element('span', kind, text) : text;
    });
    lines.append(element('div', {}, ...pieces));
  }
  fill(target, lines);
}

/** A clear text area over its own coloured copy. */
export function codeEditor(onEdit: () => void): { element: HTMLElement; text: string } {
  const copy = element('pre', { className: 'code', ariaHidden: 'true' });
  const area = element('textarea', {
    ariaLabel: 'Source',
    spellcheck: false,
    autocapitalize: 'off',
    wrap: 'off',
  });
  area.oninput = () => {
    showCode(copy, area.value);
    onEdit();
  };
  return {
    element: element('div', 'pane', element('div', 'editor', copy, area)),
    get text() {
      return area.value;
    },
    set text(code) {
      showCode(copy, (area.value = code));
    },
  };
}
