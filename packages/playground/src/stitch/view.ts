import { checkbox, toolbar } from '../ui/controls.ts';
import { jobView } from '../ui/job-view.ts';
import { saver } from '../ui/saver.ts';
import { Viewport } from '../ui/viewport.ts';
import { mosaicDrawing } from './drawing.ts';
import { STITCH_FILES, stitchFields } from './fields.ts';
import type { StitchResult } from './task.ts';

export default function stitchView(): HTMLElement {
  return jobView({
    title: 'Tile stitching',
    lead: 'Overlapping microscope tiles are matched, and placed along the tree of their best matches. Orange marks what the model of the stage had to guess. Open or drop a folder of your own TIFF, PNG or JPEG tiles.',
    takes: 'folder',
    fieldsFor: stitchFields,
    run: ({ tasks, request, progress }) => tasks.stitch(request, progress),
    render(result: StitchResult, attempt) {
      const [treeLabel, tree] = checkbox('Tiles and their tree', true, () => viewport.redraw());
      const viewport = new Viewport(
        'The mosaic',
        mosaicDrawing(result, () => tree.checked),
      );
      return [
        viewport.element,
        toolbar(treeLabel),
        saver(attempt, STITCH_FILES, ({ tasks, progress }, name) =>
          tasks.saveStitching(attempt.request, result.stitching, name, progress),
        ),
      ];
    },
  });
}
