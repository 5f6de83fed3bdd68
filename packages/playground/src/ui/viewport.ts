import { button } from './controls.ts';
import { element } from './dom.ts';

export type Point = readonly [x: number, y: number];
export type Bounds = readonly [x: readonly [number, number], y: readonly [number, number]];

/** A place is drawn at `place * scale + offset`, in the canvas's own pixels. */
export interface Camera {
  readonly scale: number;
  readonly x: number;
  readonly y: number;
}

export interface Drawing {
  /** What "Fit" shows, with y down. */
  readonly bounds: Bounds;
  draw(context: CanvasRenderingContext2D, camera: Camera): void;
  /** Words for what lies at a place, or within `reach` of it. */
  describe(place: Point, reach: number): string | undefined;
}

const [FILL, ZOOM_STEP, MOST_ZOOM, REACH_PIXELS] = [0.92, 1.5, 1000, 12];

/** A canvas with pan and zoom by mouse, touch or buttons. Until it is moved, it fits its drawing. */
export class Viewport {
  readonly #canvas = element('canvas');
  readonly #tip = element('div', 'tip');
  readonly element = element(
    'div',
    'viewport',
    this.#canvas,
    this.#tip,
    element(
      'div',
      'zoom',
      Object.assign(
        button('+', () => this.#zoom(ZOOM_STEP)),
        { ariaLabel: 'Zoom in' },
      ),
      Object.assign(
        button('−', () => this.#zoom(1 / ZOOM_STEP)),
        { ariaLabel: 'Zoom out' },
      ),
      button('Fit', () => this.#fit()),
    ),
  );
  readonly #pointers = new Map<number, Point>();
  #drawing: Drawing;
  #moved?: Camera;
  #isDue = false;

  constructor(label: string, drawing: Drawing) {
    this.#drawing = drawing;
    const canvas = Object.assign(this.#canvas, { role: 'img', ariaLabel: label });
    new ResizeObserver(() => this.redraw()).observe(canvas);
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.#zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.04 : 0.002)), pointOf(event));
    };
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, pointOf(event));
      this.#point(pointOf(event));
    };
    canvas.onpointermove = (event) => {
      if (this.#pointers.has(event.pointerId)) this.#drag(event.pointerId, pointOf(event));
      else this.#point(pointOf(event));
    };
    canvas.onlostpointercapture = ({ pointerId }) => this.#pointers.delete(pointerId);
  }

  show(drawing: Drawing): void {
    this.#drawing = drawing;
    this.redraw();
  }

  #fit(): void {
    this.#moved = undefined;
    this.#tip.textContent = '';
    this.redraw();
  }

  /** Brings a place to the middle, close enough to see its surroundings. */
  centreOn([x, y]: Point): void {
    const scale = Math.max(this.#camera.scale, ZOOM_STEP * this.#fitted.scale);
    const { width, height } = this.#canvas;
    this.#moved = { scale, x: width / 2 - x * scale, y: height / 2 - y * scale };
    this.#tip.textContent = this.#drawing.describe([x, y], 1 / scale) ?? '';
    this.redraw();
  }

  redraw(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      const canvas = this.#canvas;
      if (canvas.clientWidth === 0) return;
      canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
      canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
      // Kept off the GPU, which is busy computing, and is slow at paths of many small parts.
      const context = canvas.getContext('2d', { willReadFrequently: true })!;
      this.#drawing.draw(context, this.#camera);
    });
  }

  get #fitted(): Camera {
    const [[left, right], [top, bottom]] = this.#drawing.bounds;
    const { width, height } = this.#canvas;
    const largest = FILL * Math.min(width / (right - left), height / (bottom - top));
    const scale = Number.isFinite(largest) ? largest : 1;
    return {
      scale,
      x: (width - scale * (left + right)) / 2,
      y: (height - scale * (top + bottom)) / 2,
    };
  }

  get #camera(): Camera {
    return this.#moved ?? this.#fitted;
  }

  /** Scales by `factor`, and brings what is at `from` to `to`. */
  #zoom(
    factor: number,
    from: Point = [this.#canvas.width / 2, this.#canvas.height / 2],
    to = from,
  ): void {
    const [{ scale, x, y }, fitted] = [this.#camera, this.#fitted.scale];
    const growth =
      Math.min(Math.max(scale * factor, fitted / MOST_ZOOM), fitted * MOST_ZOOM) / scale;
    this.#moved = {
      scale: scale * growth,
      x: to[0] - (from[0] - x) * growth,
      y: to[1] - (from[1] - y) * growth,
    };
    this.redraw();
  }

  /** One pointer pans. Two also pinch, about the one that stays still. */
  #drag(id: number, to: Point): void {
    const from = this.#pointers.get(id)!;
    const [, other] = [...this.#pointers].find(([each]) => each !== id) ?? [];
    const gap = ([x, y]: Point): number => Math.hypot(x - other![0], y - other![1]) || 1;
    this.#zoom(other ? gap(to) / gap(from) : 1, from, to);
    this.#pointers.set(id, to);
  }

  #point([across, down]: Point): void {
    const { scale, x, y } = this.#camera;
    const place = [(across - x) / scale, (down - y) / scale] as const;
    const words = this.#drawing.describe(place, (REACH_PIXELS * devicePixelRatio) / scale);
    this.#tip.textContent = words ?? '';
  }
}

function pointOf({ offsetX, offsetY }: MouseEvent): Point {
  return [offsetX * devicePixelRatio, offsetY * devicePixelRatio];
}
