import { element } from './ui/dom.ts';

const VIEWS = [
  { hash: '#device', title: 'Device', load: () => import('./device/view.ts') },
  { hash: '#kernel', title: 'Kernel', load: () => import('./kernel/view.ts') },
  { hash: '#graph', title: 'Graph', load: () => import('./graph/view.ts') },
  { hash: '#mri', title: 'MRI', load: () => import('./mri/view.ts') },
  { hash: '#stitch', title: 'Stitching', load: () => import('./stitch/view.ts') },
  { hash: '#splats', title: 'Splats', load: () => import('./splats/view.ts') },
];

const links = VIEWS.map(({ hash, title }) => element('a', { href: hash }, title));
/** A view is made on its first visit, and keeps its state while another is shown. */
const made: HTMLElement[] = [];

function holderOf({ load }: (typeof VIEWS)[number]): HTMLElement {
  const holder = element('div');
  load().then(
    (module) => holder.append(module.default()),
    () => holder.append(element('p', 'problems', 'This view did not load. Reload the page.')),
  );
  return holder;
}

function showChosenView(): void {
  const chosen = Math.max(
    VIEWS.findIndex(({ hash }) => hash === location.hash),
    0,
  );
  links.forEach((link, at) => (link.ariaCurrent = at === chosen ? 'page' : null));
  document.querySelector('main')!.replaceChildren((made[chosen] ??= holderOf(VIEWS[chosen])));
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
