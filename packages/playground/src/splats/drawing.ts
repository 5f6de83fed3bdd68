import { middleRange } from '../percentiles.ts';
import { counted } from '../state/phrases.ts';
import type { Camera, Drawing } from '../ui/viewport.ts';
import type { Dots, SplatsResult } from './task.ts';

/** Opaque colours as a little-endian machine holds them, for neighbouring cells. */
const CELL_COLOURS = [0xffffa86e, 0xffa4d85f, 0xff61c8ff, 0xff8a7aff, 0xffff92c7];
const [LARGEST_DOT, LEAST_OUTLINED_CELL] = [5, 5];

/** From above, with y up, so the highest splat in a pixel shows. */
function plot(
  context: CanvasRenderingContext2D,
  { scale, x, y }: Camera,
  { xs, ys, zs }: Dots,
  side: number,
  colourOf: (dot: number) => number,
): void {
  const { width, height } = context.canvas;
  const image = new ImageData(width, height);
  const [pixels, heights] = [
    new Uint32Array(image.data.buffer),
    new Float32Array(width * height).fill(-Infinity),
  ];
  for (let dot = 0; dot < xs.length; dot++) {
    const left = Math.round(x + xs[dot] * scale - side / 2);
    const top = Math.round(y - ys[dot] * scale - side / 2);
    for (let row = Math.max(top, 0); row < Math.min(top + side, height); row++) {
      for (let column = Math.max(left, 0); column < Math.min(left + side, width); column++) {
        const pixel = row * width + column;
        if (zs[dot] < heights[pixel]) continue;
        heights[pixel] = zs[dot];
        pixels[pixel] = colourOf(dot);
      }
    }
  }
  context.putImageData(image, 0, 0);
}

export function cellDrawing(
  { cells, cellSize: [across, up], origin, levels }: SplatsResult,
  lod: number,
  isByCell: boolean,
): Drawing {
  const { dots } = levels[lod];
  const [[left, right], [bottom, top]] = [levels[0].dots.xs, levels[0].dots.ys].map((values) => {
    const [low, high] = middleRange(values, 0.01);
    return [low - 0.07 * (high - low), high + 0.07 * (high - low)];
  });
  const spacing = Math.sqrt(((right - left) * (top - bottom)) / levels[0].dots.xs.length);
  const own = new Uint32Array(dots.colours.buffer);
  const tints = cells.map(({ x, y }) => CELL_COLOURS[(x + 2 * y) % CELL_COLOURS.length]);
  return {
    bounds: [
      [left, right],
      [-top, -bottom],
    ],
    draw(context, camera) {
      const { scale, x, y } = camera;
      const side = Math.round(
        Math.min(Math.max(1.7 * spacing * scale, 1), LARGEST_DOT * devicePixelRatio),
      );
      plot(context, camera, dots, side, (dot) => (isByCell ? tints[dots.cells[dot]] : own[dot]));
      if (Math.min(across, up) * scale < LEAST_OUTLINED_CELL) return;
      for (const cell of cells) {
        const corner = [
          x + (origin[0] + cell.x * across) * scale,
          y - (origin[1] + (cell.y + 1) * up) * scale,
        ] as const;
        context.rect(...corner, across * scale, up * scale);
      }
      context.strokeStyle = '#fff4';
      context.stroke();
    },
    describe([x, y]) {
      const [column, row] = [(x - origin[0]) / across, (-y - origin[1]) / up].map(Math.floor);
      const cell = cells.find((each) => each.x === column && each.y === row);
      return cell && `Cell ${column}, ${row} · ${counted(cell.counts[lod], 'splat')}`;
    },
  };
}
