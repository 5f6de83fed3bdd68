/** The library's messages name the command line's flags. Here they name the page's controls. */
import type { Field, Fields } from './fields.ts';

/** Advice that no control can follow, and what to say in its place. */
const PHRASES: readonly (readonly [RegExp, string])[] = [
  [/ \(in the library, [^)]*\)/g, ''],
  [/; name it with --lod if it is one/g, ''],
  [/pass --font, or use --svg/g, 'the SVG can'],
  [/, such as --modes /g, ', such as '],
  [/^--(?:uniform|sampler) /g, ''],
  [/--size (\w+)(?:=WIDTH,HEIGHT)?/g, "“$1's size”"],
];

/** Quoted text is the user's, and is matched only to be passed over. */
const FLAG =
  /"(?:[^"\\\n]|\\.)*"|(?<=^|[\s(])(pass |give )?--(no-)?([a-z]+(?:-[a-z]+)*)( (?!--)[^\s;)]*[^\s;),.:])?/g;

function takes(field: Field, word: string): boolean {
  if (field.kind === 'menu') return field.choices.includes(word);
  return field.kind !== 'files' && /^(\d[\d,]*|space|tab)$/.test(word);
}

export function inPageTerms(message: string, fields: Fields): string {
  const all = Object.values(fields);
  const plain = PHRASES.reduce((text, [phrase, other]) => text.replace(phrase, other), message);
  return plain.replace(FLAG, (whole, verb, no, flag, next = '') => {
    const named = flag ? all.filter((each) => each.flag === flag) : [];
    const isSwitch = ({ kind }: Field): boolean => kind === 'check' || kind === 'answer';
    const field = named.find((each) => isSwitch(each) === !!no) ?? named[0];
    if (!field) return whole;
    const lead = verb ? 'set ' : '';
    if (isSwitch(field)) {
      const [on, off] = field.kind === 'check' ? ['on', 'off'] : ['yes', 'no'];
      return `${lead}“${field.label}: ${no ? off : on}”${next}`;
    }
    return takes(field, next.trim())
      ? `${lead}“${field.label}:${next}”`
      : `${lead}“${field.label}”${next}`;
  });
}
