import { xmlPairs, xmlText } from '@isobit/graph';
import { NIGHT, type Colour } from '../colours.ts';
import { Picture } from '../picture.ts';
import type { Font } from './font.ts';

/** What a drawing is made on. `y` is a text's baseline. */
export interface Canvas {
  line: Picture['line'];
  dot(
    x: number,
    y: number,
    radius: number,
    colour: Colour,
    opacity: number,
    title?: () => string,
  ): void;
  text(text: string, x: number, y: number, size: number, colour: Colour): void;
  canShow(text: string): boolean;
  finish(): Uint8Array | Iterable<string>;
}

/** The dark rim that keeps a text readable over edges, as a share of its size. */
const HALO = 0.13;
const HALO_COPIES = 8;

export function pngCanvas(width: number, height: number, font?: Font): Canvas {
  const picture = new Picture(width, height);
  return {
    line: (...line) => picture.line(...line),
    dot: (x, y, radius, colour, opacity) => picture.dot(x, y, radius, colour, opacity),
    text(text, x, y, size, colour) {
      const outlines = font!.outlines(text, size);
      for (let copy = 0; copy < HALO_COPIES; copy++) {
        const angle = (2 * Math.PI * copy) / HALO_COPIES;
        picture.fill(
          outlines,
          x + HALO * size * Math.cos(angle),
          y + HALO * size * Math.sin(angle),
          NIGHT,
          0.7,
        );
      }
      picture.fill(outlines, x, y, colour);
    },
    canShow: (text) => font!.has(text),
    finish: () => picture.png(),
  };
}

const hex = (colour: Colour): string =>
  `#${colour.map((channel) => Math.round(channel).toString(16).padStart(2, '0')).join('')}`;
const short = (value: number): number => Math.round(value * 100) / 100;

/** Each dot has its name as a title, which browsers show under the pointer. */
export function svgCanvas(width: number, height: number): Canvas {
  const frame = xmlPairs({ width, height, viewBox: `0 0 ${width} ${height}` });
  const pieces = [
    `<svg xmlns="http://www.w3.org/2000/svg"${frame} font-family="DejaVu Sans, Verdana, sans-serif" stroke-linejoin="round">\n` +
      `<rect width="100%" height="100%" fill="${hex(NIGHT)}"/>\n`,
  ];
  function add(element: string): void {
    if (pieces.at(-1)!.length > 0x10000) pieces.push('');
    pieces[pieces.length - 1] += `${element}\n`;
  }
  return {
    line(x0, y0, x1, y1, colour, opacity = 1) {
      const d = `M${short(x0)} ${short(y0)}L${short(x1)} ${short(y1)}`;
      add(
        `<path${xmlPairs({ d, stroke: hex(colour), 'stroke-opacity': Number(opacity.toPrecision(2)) })}/>`,
      );
    },
    dot(x, y, radius, colour, opacity, title) {
      const pairs = xmlPairs({
        cx: short(x),
        cy: short(y),
        r: short(radius),
        fill: hex(colour),
        'fill-opacity': short(opacity),
      });
      add(
        title ? `<circle${pairs}><title>${xmlText(title())}</title></circle>` : `<circle${pairs}/>`,
      );
    },
    text(text, x, y, size, colour) {
      const place = { x: short(x), y: short(y), 'font-size': short(size) };
      const rim = {
        stroke: hex(NIGHT),
        'stroke-width': short(2 * HALO * size),
        'paint-order': 'stroke',
      };
      add(`<text${xmlPairs({ ...place, fill: hex(colour), ...rim })}>${xmlText(text)}</text>`);
    },
    canShow: () => true,
    finish: () => [...pieces, '</svg>\n'],
  };
}
