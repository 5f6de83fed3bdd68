import { menu, numberField } from '../ui/controls.ts';
import { element, fill } from '../ui/dom.ts';
import { jobView } from '../ui/job-view.ts';
import type { MriResult } from '../worker/mri.ts';

const [TRAJECTORY_SIDE, MOST_POINTS_DRAWN] = [640, 150_000];
/** Brightens the soft tissue. */
const GAMMA = 0.75;

function figure(
  caption: string,
  side: number,
  paint: (context: CanvasRenderingContext2D) => void,
): HTMLElement {
  const canvas = element('canvas', { width: side, height: side, role: 'img', ariaLabel: caption });
  paint(canvas.getContext('2d', { willReadFrequently: true })!);
  return element('figure', {}, canvas, element('figcaption', {}, caption));
}

function imageFigure(
  caption: string,
  side: number,
  levels: Float32Array,
  white: number,
): HTMLElement {
  const image = new ImageData(side, side);
  levels.forEach((level, pixel) => {
    image.data.fill(255 * (level / white) ** GAMMA, 4 * pixel, 4 * pixel + 3)[4 * pixel + 3] = 255;
  });
  return figure(caption, side, (context) => context.putImageData(image, 0, 0));
}

function trajectoryFigure(points: Float64Array): HTMLElement {
  const count = points.length / 2;
  const place = (radians: number): number =>
    (TRAJECTORY_SIDE / 2) * (1 + (0.96 * radians) / Math.PI);
  return figure('Where k-space was sampled', TRAJECTORY_SIDE, (context) => {
    let hue;
    for (let point = 0; point < count; point += Math.ceil(count / MOST_POINTS_DRAWN)) {
      const wanted = Math.round(220 - (200 * point) / count);
      if (hue !== wanted) context.fillStyle = `hsl(${(hue = wanted)} 85% 62% / 0.6)`;
      context.fillRect(place(points[2 * point + 1]), place(points[2 * point]), 1.2, 1.2);
    }
  });
}

export function mriView(): HTMLElement {
  const stage = element('div', 'figures');
  const side = menu({ 64: '64', 128: '128', 256: '256', 320: '320', 384: '384', 512: '512' });
  side.value = '256';
  const spokes = numberField({ value: '233', min: '1', max: '2000', required: true });
  const iterations = numberField({ value: '20', min: '1', max: '500', required: true });
  return jobView<MriResult>({
    title: 'MRI reconstruction',
    lead: 'A head phantom is scanned along radial spokes, and rebuilt by the non-uniform FFT and conjugate gradients. For your own scan, drop two .npy files: real points of shape (M, 2), in radians, and complex samples of shape (M,) or (coils, M).',
    settings: { Pixels: side, Spokes: spokes, Iterations: iterations },
    stage,
    run(tasks, input, progress) {
      spokes.disabled = input.files.length > 0;
      const numbers = {
        side: Number(side.value),
        spokes: spokes.valueAsNumber,
        iterations: iterations.valueAsNumber,
      };
      return tasks.reconstruct({ ...input, ...numbers }, progress);
    },
    show({ side: pixels, points, image, truth }) {
      const white = (truth ?? image).reduce((most, level) => Math.max(most, level));
      fill(
        stage,
        truth && imageFigure('The phantom', pixels, truth, white),
        trajectoryFigure(points),
        imageFigure('The reconstruction', pixels, image, white),
      );
    },
  });
}
