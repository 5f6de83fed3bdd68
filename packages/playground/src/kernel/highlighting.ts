import { javascript } from '@codemirror/lang-javascript';
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { clike, shader } from '@codemirror/legacy-modes/mode/clike';
import type { Extension } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const setOf = (words: string): Record<string, boolean> =>
  Object.fromEntries(words.split(' ').map((word) => [word, true]));

const WGSL_TYPE =
  /^([fiu](16|32)|bool|array|atomic|ptr|vec\d\w?|mat\dx\d\w?|texture_\w+|sampler\w*)$/;

const wgsl = clike({
  name: 'wgsl',
  keywords: setOf(
    'alias break case const const_assert continue continuing default discard else enable fn for if let loop override requires return struct switch var while',
  ),
  types: ((word: string) => WGSL_TYPE.test(word)) as never,
  atoms: setOf('true false'),
  indentStatements: false,
  hooks: {
    '@': (stream: { eatWhile(pattern: RegExp): boolean }) => stream.eatWhile(/\w/) && 'meta',
  },
} as Parameters<typeof clike>[0]);

export const LANGUAGES = {
  TypeScript: javascript({ typescript: true }),
  WGSL: StreamLanguage.define(wgsl),
  GLSL: StreamLanguage.define(shader),
};

export const THEME: Extension = [
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.comment, color: '#7d8aa3' },
      { tag: tags.string, color: 'var(--green)' },
      { tag: [tags.keyword, tags.meta], color: '#c792ff' },
      { tag: [tags.number, tags.bool, tags.atom], color: 'var(--amber)' },
      { tag: tags.typeName, color: 'var(--blue)' },
    ]),
  ),
  EditorView.theme(
    {
      '&': { height: '100%' },
      '&.cm-focused': { outline: 'none' },
      '.cm-scroller': { font: 'var(--mono)' },
      '.cm-gutters': { background: 'var(--well)', color: '#566179' },
      '.cm-panels, .cm-tooltip': { background: 'var(--panel)' },
    },
    { dark: true },
  ),
];
