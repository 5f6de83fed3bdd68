import type { Greys } from '@isobit/io/nufft/write';
import { middleRange } from '../percentiles.ts';
import { element } from '../ui/dom.ts';
import { figure, imageFigure } from '../ui/figure.ts';
import { jobView } from '../ui/job-view.ts';
import { saver } from '../ui/saver.ts';
import { IMAGE_FILES, mriFields } from './fields.ts';
import { withScanFiles } from './roles.ts';
import type { MriResult } from './task.ts';

const [TRAJECTORY_SIDE, MOST_POINTS_DRAWN] = [640, 150_000];

function greyFigure(caption: string, { width, height, data }: Greys): HTMLElement {
  const image = new ImageData(width, height);
  data.forEach((grey, pixel) => image.data.set([grey, grey, grey, 255], 4 * pixel));
  return imageFigure(caption, image);
}

/** Along the first two axes, with the first running down as in the image. */
function trajectoryFigure([downs, acrosses]: MriResult['points']): HTMLElement {
  const count = downs.length;
  const ends = [downs, acrosses ?? []].flatMap((axis) => middleRange(axis, 0));
  const reach = Math.max(...ends.map(Math.abs)) || 1;
  const place = (value = 0): number => (TRAJECTORY_SIDE / 2) * (1 + (0.96 * value) / reach);
  const size = { width: TRAJECTORY_SIDE, height: TRAJECTORY_SIDE };
  return figure('Where k-space was sampled', size, (context) => {
    let hue;
    for (let point = 0; point < count; point += Math.ceil(count / MOST_POINTS_DRAWN)) {
      const wanted = Math.round(220 - (200 * point) / count);
      if (hue !== wanted) context.fillStyle = `hsl(${(hue = wanted)} 85% 62% / 0.6)`;
      context.fillRect(place(acrosses?.[point]), place(downs[point]), 1.2, 1.2);
    }
  });
}

export default function mriView(): HTMLElement {
  return jobView({
    title: 'MRI reconstruction',
    lead: 'A head phantom is scanned along radial spokes, and rebuilt by the non-uniform FFT. For your own scan, open its points, of shape (M, 2), and its complex samples, (M,) or (coils, M), together or in turn: .npy, .npz, or .cfl with .hdr.',
    takes: 'files',
    fieldsFor: mriFields,
    receive: withScanFiles,
    run({ tasks, request, progress }) {
      const missing = (['points', 'samples'] as const).filter(
        (part) => request.settings[part].length === 0,
      );
      if (request.files.length === 0 || missing.length === 0)
        return tasks.reconstruct(request, progress);
      return { text: `Now open the ${missing.join(' and the ')}.` };
    },
    render: ({ image, points, picture, truth }: MriResult, attempt) => [
      element(
        'div',
        'figures',
        greyFigure(
          `The reconstruction${image.shape.length === 3 ? ': its middle slice' : ''}`,
          picture,
        ),
        truth && greyFigure('The phantom', truth),
        trajectoryFigure(points),
      ),
      saver(attempt, IMAGE_FILES, ({ tasks }, name) => tasks.saveImage(image, name)),
    ],
  });
}
