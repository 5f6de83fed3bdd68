/** Respells names so that all which tells files apart is a word or a count. */
import { groupBy } from '../lists.ts';
import { LONE_LETTER, shapeOf } from './name-fields.ts';

/** MetaXpress ends each name with one, straight after the channel's digit. */
const GUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi;
const DEPTH = /(?<=(?<![a-z])z[_= ]?)[-+]?\d+(\.\d+)?/i;
const LETTER = new RegExp(`(${LONE_LETTER.source})`, 'i');

/** Depths such as `z-1.5` become their ranks. */
function withRankedDepths(names: readonly string[]): string[] {
  const texts = names.flatMap((name) => DEPTH.exec(name)?.[0] ?? []);
  // A hyphen that every name has is no sign.
  const sign = texts.every((text) => text[0] === '-') ? -1 : 1;
  const depths = [...new Set(texts.map(Number))].sort((a, b) => sign * (a - b));
  return names.map((name) => name.replace(DEPTH, (text) => String(depths.indexOf(Number(text)))));
}

/** Letters that count, as in A1, A2, B1 and unlike R1, G1, B1, become numbers. */
function withNumberedLetters(names: readonly string[]): string[] {
  const pieces = names.map((name) => name.split(LETTER));
  const alike = groupBy(pieces, (own) =>
    shapeOf(own.map((piece, at) => (at % 2 ? 'a' : piece)).join('')),
  );
  for (const group of alike.values()) {
    for (let at = 1; at < group[0].length; at += 2) {
      const codes = group.map((own) => own[at]?.toLowerCase().charCodeAt(0));
      const distinct = new Set(codes);
      if ([...distinct].some((code) => distinct.has(code + 1)))
        group.forEach((own, index) => (own[at] = `_${codes[index]}_`));
    }
  }
  return pieces.map((own) => own.join(''));
}

/** As many names, and as distinct. */
export function plainNames(names: readonly string[]): readonly string[] {
  const steps = [
    (all: readonly string[]) => all.map((name) => name.replace(GUID, '')),
    withRankedDepths,
    withNumberedLetters,
  ];
  return steps.reduce((all, step) => {
    const next = step(all);
    return new Set(next).size === all.length ? next : all;
  }, names);
}
