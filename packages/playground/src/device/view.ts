import { Activity } from '../ui/activity.ts';
import { element, view } from '../ui/dom.ts';
import { backendCard } from './cards.ts';
import { suitePanel } from './suite-panel.ts';

export default function deviceView(): HTMLElement {
  const activity = new Activity();
  activity.start('Probing the back ends…', async ({ tasks, show }) => {
    const probe = await tasks.probe();
    const cards = probe.backends.map((each) => backendCard(each, each.name === probe.selected));
    show(element('div', 'cards', ...cards), suitePanel(probe));
  });
  return view(
    'This device',
    'Write a kernel once, run it on WebGPU, WebGL2 or the CPU, and get the same bits. This is what your browser has.',
    activity.element,
  );
}
