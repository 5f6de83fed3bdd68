import type { Outline } from '../picture.ts';

export interface Font {
  has(text: string): boolean;
  width(text: string, size: number): number;
  /** From the left end of the baseline. */
  outlines(text: string, size: number): Outline[];
}

/** The part of opentype.js that is used. It comes without types. */
interface Glyph {
  readonly index: number;
  readonly advanceWidth: number;
  getPath(x: number, y: number, size: number): { commands: Command[] };
}
type Command = { readonly type: string } & Readonly<
  Record<'x' | 'y' | 'x1' | 'y1' | 'x2' | 'y2', number>
>;
export interface ParsedFont {
  readonly unitsPerEm: number;
  charToGlyph(character: string): Glyph;
}

const CURVE_STEPS = 5;
/** These are not written by setting one glyph after another. */
const NEEDS_SHAPING = /[\u0590-\u0dff\u0f00-\u109f\u1780-\u17ff]/;

/** De Casteljau's construction. */
function onCurve(controls: readonly number[], share: number): number {
  if (controls.length === 1) return controls[0];
  return onCurve(
    controls.slice(1).map((next, k) => controls[k] + (next - controls[k]) * share),
    share,
  );
}

function flattened(commands: readonly Command[]): Outline[] {
  const outlines: [number, number][][] = [];
  for (const { type, x, y, x1, y1, x2, y2 } of commands) {
    if (type === 'M') outlines.push([[x, y]]);
    if (type === 'M' || type === 'Z') continue;
    const points = outlines.at(-1)!;
    const [x0, y0] = points.at(-1)!;
    const [xs, ys] = [
      [x0, x1, x2, x],
      [y0, y1, y2, y],
    ].map((axis) => axis.filter((value) => value !== undefined));
    const steps = type === 'L' ? 1 : CURVE_STEPS;
    for (let step = 1; step <= steps; step++)
      points.push([onCurve(xs, step / steps), onCurve(ys, step / steps)]);
  }
  return outlines;
}

export function fontOf(font: ParsedFont): Font {
  const glyphsOf = (text: string): Glyph[] =>
    Array.from(text, (character) => font.charToGlyph(character));
  // A glyph that the font lacks may be as wide as it is high in a viewer's own.
  const advance = ({ index, advanceWidth }: Glyph): number =>
    index > 0 ? advanceWidth / font.unitsPerEm : 1;
  return {
    has: (text) => !NEEDS_SHAPING.test(text) && glyphsOf(text).every(({ index }) => index > 0),
    width: (text, size) => glyphsOf(text).reduce((sum, glyph) => sum + size * advance(glyph), 0),
    outlines(text, size) {
      let x = 0;
      return glyphsOf(text).flatMap((glyph) => {
        const { commands } = glyph.getPath(x, 0, size);
        x += size * advance(glyph);
        return flattened(commands);
      });
    },
  };
}
