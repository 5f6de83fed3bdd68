import { InputError } from '@isobit/ir';
import { quote } from '../names.ts';

export type Role = 'row' | 'column' | 'index' | 'channel' | 'slice';

/** With MIST's `{rr}`, `{cc}` and `{pp}`, and Fiji's `{yy}`, `{xx}` and `{ii}`. */
const PLACEHOLDERS: Readonly<Record<Role, RegExp>> = {
  row: /^(r+|y+|row)$/i,
  column: /^(c+|x+|col|column)$/i,
  index: /^(p+|i+|n+|index)$/i,
  channel: /^(ch|channel)$/i,
  slice: /^(z+|slice)$/i,
};
/** Each one multiplies the time that a name which nearly fits can take. */
const MOST_WILDCARDS = 5;

/** Matches whole names, with a named group for each placeholder. */
export function compilePattern(pattern: string): RegExp {
  const roles: string[] = [];
  const fault = (problem: string): InputError =>
    new InputError(`the pattern ${quote(pattern)} ${problem}`);
  const pieces = pattern.split(/(\{[^{}]*\}|\*+|\?)/);
  if (pieces.filter((piece) => piece[0] === '*').length > MOST_WILDCARDS)
    throw fault(`has more than ${MOST_WILDCARDS} wildcards`);
  const source = pieces.map((piece, at) => {
    if (at % 2 === 0) return piece.replace(/[^\w]/g, '\\$&');
    if (piece[0] !== '{') return piece === '?' ? '.' : '.*?';
    const word = piece.slice(1, -1);
    const role = Object.entries(PLACEHOLDERS).find(([, form]) => form.test(word))?.[0];
    if (!role) throw fault(`has ${piece}; expected {row}, {col}, {index}, {channel}, {z}, * or ?`);
    if (roles.includes(role)) throw fault(`has the ${role} twice`);
    roles.push(role);
    if (role === 'channel') return '(?<channel>[^/]+?)';
    // Two numbers side by side can only be told apart by their widths.
    const touchesNext = pieces[at + 1] === '' && pieces[at + 2]?.[0] === '{';
    // After a wildcard or another number, a hyphen is no sign.
    const sign = role !== 'index' && (at === 1 || pieces[at - 1] !== '') ? '-?' : '';
    return `(?<${role}>${sign}\\d${touchesNext && /^(.)\1*$/.test(word) ? `{${word.length}}` : '+'})`;
  });
  return new RegExp(`^${source.join('')}$`, 'di');
}
