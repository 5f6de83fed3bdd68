import { counted } from '../state/phrases.ts';
import { labelled } from '../ui/controls.ts';
import { element } from '../ui/dom.ts';
import type { Viewport } from '../ui/viewport.ts';
import type { GraphDrawing } from './drawing.ts';
import { nodeFinder } from './search.ts';

/** Typing marks the matches, and Enter goes from one to the next. */
export function searchBox(
  drawing: GraphDrawing,
  viewport: Viewport,
  onGo: () => void,
): HTMLElement {
  const find = nodeFinder(drawing.graph, drawing.ranked);
  const [box, tally] = [
    element('input', { type: 'search', enterKeyHint: 'search' }),
    element('span', 'quiet'),
  ];
  let [matches, at]: [number[], number] = [[], -1];
  const mark = (nodes: readonly number[], text: string): void => {
    drawing.marked = nodes;
    tally.textContent = text;
    viewport.redraw();
  };
  box.oninput = () => {
    [matches, at] = [find(box.value), -1];
    mark(matches, box.value.trim() && counted(matches.length, 'node'));
  };
  box.onkeydown = ({ key }) => {
    if (key !== 'Enter' || matches.length === 0) return;
    at = (at + 1) % matches.length;
    onGo();
    mark([matches[at]], `${at + 1} of ${matches.length}`);
    viewport.centreOn(drawing.placeOf(matches[at]));
  };
  return element('div', 'field', labelled('Find a node', box), tally);
}
