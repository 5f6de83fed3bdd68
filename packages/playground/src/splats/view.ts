import { LCC_NOTICE } from '@isobit/splats/lcc';
import { counted } from '../state/phrases.ts';
import { checkbox, labelled, menu, toolbar } from '../ui/controls.ts';
import { element } from '../ui/dom.ts';
import { jobView } from '../ui/job-view.ts';
import { saver } from '../ui/saver.ts';
import { Viewport, type Drawing } from '../ui/viewport.ts';
import { cellDrawing } from './drawing.ts';
import { SPLAT_FILES, splatsFields } from './fields.ts';
import type { SplatsResult } from './task.ts';

export default function splatsView(): HTMLElement {
  const whole = jobView({
    title: 'Splat cells',
    lead: 'A scene of Gaussian splats is cut into cells that a viewer can stream, with levels of detail. Their centres are shown from above. Drop your own .ply, .splat, .spz, .sog or .glb file with any coarser levels, or the folder of a scene.',
    takes: 'folder',
    fieldsFor: splatsFields,
    run: ({ tasks, request, progress }) => tasks.gridSplats(request, progress),
    render(result: SplatsResult, attempt) {
      const drawing = (): Drawing => cellDrawing(result, level.selectedIndex, byCell.checked);
      const redraw = (): void => viewport.show(drawing());
      const level = menu(
        result.levels.map(({ count }, lod) => `${lod}: ${counted(count, 'splat')}`),
        redraw,
      );
      const [byCellLabel, byCell] = checkbox('Colour by cell', false, redraw);
      const viewport = new Viewport('The cells, from above', drawing());
      return [
        viewport.element,
        toolbar(labelled('Level of detail', level), byCellLabel),
        saver(attempt, SPLAT_FILES, ({ tasks, progress }, name) =>
          tasks.saveSplats(attempt.request, result.cellSize, name, progress),
        ),
      ];
    },
  });
  const { attribution, link } = LCC_NOTICE;
  whole.append(element('p', 'quiet', 'LCC: ', element('a', { href: link }, attribution)));
  return whole;
}
