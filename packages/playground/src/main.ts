import { element } from './ui/dom.ts';
import { deviceView } from './views/device.ts';
import { graphView } from './views/graph.ts';
import { kernelView } from './views/kernel.ts';
import { mriView } from './views/mri.ts';
import { splatsView } from './views/splats.ts';
import { stitchView } from './views/stitch.ts';

const VIEWS = [
  { hash: '#device', title: 'Device', make: deviceView },
  { hash: '#kernel', title: 'Kernel', make: kernelView },
  { hash: '#graph', title: 'Graph', make: graphView },
  { hash: '#mri', title: 'MRI', make: mriView },
  { hash: '#stitch', title: 'Stitching', make: stitchView },
  { hash: '#splats', title: 'Splats', make: splatsView },
];

const links = VIEWS.map(({ hash, title }) => element('a', { href: hash }, title));
/** A view is made on its first visit, and keeps its state while another is shown. */
const made: HTMLElement[] = [];

function showChosenView(): void {
  const chosen = Math.max(
    VIEWS.findIndex(({ hash }) => hash === location.hash),
    0,
  );
  links.forEach((link, at) => (link.ariaCurrent = at === chosen ? 'page' : null));
  document.querySelector('main')!.replaceChildren((made[chosen] ??= VIEWS[chosen].make()));
}

document.querySelector('nav')!.append(...links);
addEventListener('hashchange', showChosenView);
// A file that misses its target would otherwise replace the page.
for (const name of ['dragover', 'drop'] as const) {
  addEventListener(name, (event) => {
    if (event.dataTransfer?.types.includes('Files')) event.preventDefault();
  });
}
showChosenView();
