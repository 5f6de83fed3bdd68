import { encode } from 'fast-png';
import { NIGHT, type Colour } from './colours.ts';

/** The corners of a closed shape. */
export type Outline = readonly (readonly [x: number, y: number])[];

const SCANS_PER_ROW = 5;

/** An image to draw smooth lines and dots on. */
export class Picture {
  readonly width: number;
  readonly height: number;
  readonly #channels: Float32Array;

  constructor(width: number, height: number, background: Colour = NIGHT) {
    this.width = width;
    this.height = height;
    this.#channels = new Float32Array(3 * width * height).map(
      (_, channel) => background[channel % 3],
    );
  }

  /** Paints one whole pixel. */
  pixel(x: number, y: number, colour: Colour, opacity = 1): void {
    if (!(x >= 0 && x < this.width && y >= 0 && y < this.height)) return;
    const first = 3 * (y * this.width + x);
    for (let channel = 0; channel < 3; channel++) {
      this.#channels[first + channel] +=
        (colour[channel] - this.#channels[first + channel]) * opacity;
    }
  }

  line(x0: number, y0: number, x1: number, y1: number, colour: Colour, opacity = 1): void {
    const steps = Math.max(1, Math.ceil(Math.hypot(x1 - x0, y1 - y0)));
    for (let step = 0; step <= steps; step++) {
      const [x, y] = [x0 + ((x1 - x0) * step) / steps, y0 + ((y1 - y0) * step) / steps];
      const [left, top] = [Math.floor(x), Math.floor(y)];
      const [across, down] = [x - left, y - top];
      this.pixel(left, top, colour, opacity * (1 - across) * (1 - down));
      this.pixel(left + 1, top, colour, opacity * across * (1 - down));
      this.pixel(left, top + 1, colour, opacity * (1 - across) * down);
      this.pixel(left + 1, top + 1, colour, opacity * across * down);
    }
  }

  dot(centreX: number, centreY: number, radius: number, colour: Colour, opacity = 1): void {
    for (let y = Math.floor(centreY - radius); y <= centreY + radius + 1; y++) {
      for (let x = Math.floor(centreX - radius); x <= centreX + radius + 1; x++) {
        const cover = Math.min(radius + 0.5 - Math.hypot(x - centreX, y - centreY), 1);
        if (cover > 0) this.pixel(x, y, colour, opacity * cover);
      }
    }
  }

  /** Paints what the outlines wind around, moved by `x` and `y`. */
  fill(outlines: readonly Outline[], x: number, y: number, colour: Colour, opacity = 1): void {
    const crossings = new Map<number, [x: number, turn: number][]>();
    for (const corners of outlines) {
      corners.forEach(([x1, y1], corner) => {
        const [x0, y0] = corners.at(corner - 1)!;
        const [from, to] = [y0, y1].map((end) => (y + end) * SCANS_PER_ROW - 0.5);
        const end = Math.min(Math.max(from, to), this.height * SCANS_PER_ROW);
        for (let scan = Math.max(Math.ceil(Math.min(from, to)), 0); scan < end; scan++) {
          if (!crossings.has(scan)) crossings.set(scan, []);
          crossings
            .get(scan)!
            .push([x + x0 + ((x1 - x0) * (scan - from)) / (to - from), Math.sign(to - from)]);
        }
      });
    }
    const covers = new Map<number, number>();
    for (const [scan, found] of crossings) {
      const first = Math.floor(scan / SCANS_PER_ROW) * this.width;
      found.sort(([a], [b]) => a - b);
      for (let k = 0, winding = 0; k + 1 < found.length; k++) {
        const [left, right] = [Math.max(found[k][0], 0), Math.min(found[k + 1][0], this.width)];
        winding += found[k][1];
        for (let column = Math.floor(left); winding !== 0 && column < right; column++) {
          const cover = Math.min(right, column + 1) - Math.max(left, column);
          covers.set(first + column, (covers.get(first + column) ?? 0) + cover / SCANS_PER_ROW);
        }
      }
    }
    for (const [place, cover] of covers)
      this.pixel(place % this.width, Math.floor(place / this.width), colour, opacity * cover);
  }

  png(): Uint8Array {
    return encode({
      width: this.width,
      height: this.height,
      channels: 3,
      data: new Uint8ClampedArray(this.#channels),
    });
  }
}
