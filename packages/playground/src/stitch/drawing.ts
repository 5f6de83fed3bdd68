import { element } from '../ui/dom.ts';
import type { Drawing } from '../ui/viewport.ts';
import type { StitchResult } from './task.ts';

const [MEASURED, GUESSED] = ['#4fd2ff', '#ff9d5c'];

export function mosaicDrawing(result: StitchResult, showsTree: () => boolean): Drawing {
  const {
    stitching: { tiles, shifts },
    preview,
    shrink,
    tileSize: [width, height],
  } = result;
  const picture = element('canvas', { width: preview.width, height: preview.height });
  picture.getContext('2d', { willReadFrequently: true })!.putImageData(preview, 0, 0);
  const [left, top] = (['x', 'y'] as const).map((axis) =>
    tiles.reduce((least, tile) => Math.min(least, tile[axis]), Infinity),
  );
  const [across, down] = [shrink * preview.width, shrink * preview.height];
  const centres = new Map(
    tiles.map(({ name, x, y }) => [name, [x + width / 2, y + height / 2] as const]),
  );
  return {
    bounds: [
      [left, left + across],
      [top, top + down],
    ],
    draw(context, { scale, x, y }) {
      context.setTransform(scale, 0, 0, scale, x, y);
      context.drawImage(picture, left, top, across, down);
      if (!showsTree()) return;
      const pixel = devicePixelRatio / scale;
      Object.assign(context, { lineWidth: pixel, strokeStyle: '#fff3' });
      for (const tile of tiles) context.strokeRect(tile.x, tile.y, width, height);
      context.lineWidth = 2 * pixel;
      for (const { from, to, modelled } of shifts.filter(({ used }) => used)) {
        context.strokeStyle = modelled ? GUESSED : MEASURED;
        context.stroke(new Path2D(`M${centres.get(from)}L${centres.get(to)}`));
      }
      for (const { name, placement } of tiles) {
        context.fillStyle = placement === 'measured' ? MEASURED : GUESSED;
        context.beginPath();
        context.arc(...centres.get(name)!, 4 * pixel, 0, 2 * Math.PI);
        context.fill();
      }
    },
    describe([x, y]) {
      const tile = tiles.find(
        (each) => x >= each.x && x < each.x + width && y >= each.y && y < each.y + height,
      );
      return tile && `${tile.name} · at ${tile.x}, ${tile.y} · ${tile.placement}`;
    },
  };
}
