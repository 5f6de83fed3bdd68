import { counted } from '../state/phrases.ts';
import { labelled, menu, toolbar } from '../ui/controls.ts';
import { element, fill } from '../ui/dom.ts';
import { BACKEND_TITLES } from '../ui/results.ts';
import { saver } from '../ui/saver.ts';
import { DISPLAYS } from './displays.ts';
import type { Output } from './launch.ts';
import type { KernelRun } from './session.ts';
import type { Sheet } from './tables.ts';

/** The width of a table that has a row for each place in a grid of invocations or texels. */
function widthOf({ array: { shape }, texture }: Output, { rows }: Sheet): number | undefined {
  const isGrid = shape.length > 1 && shape[0] * shape[1] === rows && shape[1] > 1;
  return texture?.width ?? (isGrid ? shape[1] : undefined);
}

/** Every result of the first back end, and of those that differ from it. */
export function resultView(runs: readonly KernelRun[], signal: AbortSignal): HTMLElement {
  const distinct = runs.filter(({ results }) => results.length > 0);
  const choices = distinct.flatMap(({ machine, results }) =>
    results.flatMap(({ output, sheets }) =>
      sheets.map((sheet) => {
        const where = distinct.length > 1 ? ` on ${BACKEND_TITLES[machine.backend]}` : '';
        return { output, sheet, title: `${sheet.name}${where}, ${counted(sheet.rows, 'element')}` };
      }),
    ),
  );
  if (choices.length === 0) return element('div');
  const [shown, saving] = [element('div'), element('div')];

  function show(): void {
    const { output, sheet } = choices[choice.selectedIndex];
    const display = DISPLAYS[sheet.rows > 0 ? (way.value as keyof typeof DISPLAYS) : 'Table'];
    fill(shown, display(sheet, widthOf(output, sheet)));
  }
  function choose(): void {
    const { output, sheet } = choices[choice.selectedIndex];
    const isImage = widthOf(output, sheet) !== undefined && sheet.columns.length <= 4;
    const files = {
      npy: `${output.name}.npy`,
      csv: `${sheet.name}.csv`,
      ...(isImage && { png: `${output.name}.png` }),
    };
    fill(
      saving,
      saver({ signal }, files, ({ tasks }, format) => tasks.saveOutput(output, sheet, format)),
    );
    way.value = isImage ? 'Image' : 'Table';
    show();
  }
  const choice = menu(
    choices.map(({ title }) => title),
    choose,
  );
  const way = menu(Object.keys(DISPLAYS), show);
  choose();
  return element(
    'div',
    {},
    toolbar(labelled('Result', choice), labelled('Show as', way)),
    shown,
    saving,
  );
}
