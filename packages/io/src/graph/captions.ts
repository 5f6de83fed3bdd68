/** A drawing's legend, and the names of its main nodes. */
import type { Colour } from '../colours.ts';
import type { Canvas } from './canvas.ts';
import type { Font } from './font.ts';
import type { Legend, Look } from './look.ts';

type Box = readonly [left: number, top: number, right: number, bottom: number];

export interface Dots {
  readonly xs: Float32Array;
  readonly ys: Float32Array;
  readonly radii: Float64Array;
  /** The most important first. */
  readonly ranked: Uint32Array;
}

export interface Lettering {
  readonly font: Pick<Font, 'width'>;
  /** Of the smallest text. */
  readonly size: number;
}

const INK: Colour = [238, 240, 246];
const MOST_CHARACTERS = 32;
const DEFAULT_NAMES = 80;
/** How many nodes are tried for each name that may be shown. */
const TRIES_PER_NAME = 5;
const LINE_HEIGHT = 1.6;

function shortened(text: string): string {
  const characters = [
    ...text
      .slice(0, 1000)
      .normalize()
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim(),
  ];
  return characters.length > MOST_CHARACTERS
    ? `${characters.slice(0, MOST_CHARACTERS - 1).join('')}…`
    : characters.join('');
}

export function legendWidth({ title, entries }: Legend, { font, size }: Lettering): number {
  return (
    4 * size +
    Math.max(
      ...[title, ...entries.map(([text]) => text)].map((text) => font.width(shortened(text), size)),
    )
  );
}

export const legendHeight = ({ entries }: Legend, { size }: Lettering): number =>
  LINE_HEIGHT * size * (entries.length + 2.5);

/** Returns how many of its texts the canvas cannot show. */
export function drawLegend(
  canvas: Canvas,
  { title, entries }: Legend,
  left: number,
  { size }: Lettering,
): number {
  const baseline = (row: number): number => LINE_HEIGHT * size * (row + 1.5);
  canvas.text(shortened(title), left + size, baseline(0), size, INK);
  entries.forEach(([text, colour], row) => {
    canvas.dot(left + 1.45 * size, baseline(row + 1) - 0.35 * size, 0.45 * size, colour, 1);
    canvas.text(shortened(text), left + 2.5 * size, baseline(row + 1), size, INK);
  });
  return entries.filter(([text]) => !canvas.canShow(shortened(text))).length;
}

const overlap = (a: Box, b: Box): boolean =>
  a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];

/**
 * Each name goes beside its node, clear of the names before it and of their nodes, or is left out.
 * Returns how many the canvas cannot show.
 */
export function drawNames(
  canvas: Pick<Canvas, 'text' | 'canShow'>,
  { xs, ys, radii, ranked }: Dots,
  { namesOf, mostNames = DEFAULT_NAMES }: Look,
  [width, height]: readonly number[],
  { font, size: smallest }: Lettering,
): number {
  const taken: Box[] = [];
  let [shown, unshowable] = [0, 0];
  for (const node of ranked.subarray(0, TRIES_PER_NAME * mostNames)) {
    if (shown === mostNames) break;
    const names = namesOf!(node).map(shortened);
    const name = names.find(canvas.canShow);
    if (name !== names[0]) unshowable++;
    if (!name) continue;
    const [x, y, radius] = [xs[node], ys[node], radii[node]];
    const size = smallest * (1 + 0.45 * Math.min(radius / radii[ranked[0]], 1) ** 2);
    const [across, gap] = [font.width(name, size), radius + 0.25 * size];
    const corners = [
      [x + gap, y - size / 2],
      [x - gap - across, y - size / 2],
      [x - across / 2, y - gap - size],
      [x - across / 2, y + gap],
    ];
    const dot: Box = [x - radius, y - radius, x + radius, y + radius];
    const pad = 0.15 * size;
    const box = corners
      .map(([left, top]): Box => [left - pad, top - pad, left + across + pad, top + size + pad])
      .find(
        (place) =>
          place[0] >= 0 &&
          place[1] >= 0 &&
          place[2] <= width &&
          place[3] <= height &&
          !taken.some((other) => overlap(place, other)),
      );
    if (!box || taken.some((other) => overlap([x, y, x, y], other))) continue;
    taken.push(box, dot);
    canvas.text(name, box[0] + pad, box[1] + pad + 0.85 * size, size, INK);
    shown++;
  }
  return unshowable;
}
