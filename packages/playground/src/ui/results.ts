/** How back ends, times and digests are shown, in every view. */
import type { BackendName } from 'isobit';
import { counted } from '../state/phrases.ts';
import type { Machine } from '../worker/job.ts';
import { menu } from './controls.ts';
import { badge, element } from './dom.ts';

export const BACKEND_TITLES: Readonly<Record<BackendName, string>> = {
  cpu: 'CPU',
  webgpu: 'WebGPU',
  webgl2: 'WebGL2',
};

export const backendMenu = (onchange: () => void): HTMLSelectElement =>
  menu({ auto: 'Best available', ...BACKEND_TITLES }, onchange);

function softwareBadge(): HTMLElement {
  const title = 'The CPU stands in for a GPU here, so these are not the times of a GPU.';
  return Object.assign(badge('software driver', 'warn'), { title });
}

export function machineLabel({
  backend,
  adapter,
  software,
  threads,
}: Partial<Machine> & Pick<Machine, 'backend'>): HTMLElement {
  return element(
    'span',
    { className: 'machine', title: adapter ?? '' },
    element('b', {}, BACKEND_TITLES[backend]),
    ' ',
    backend === 'cpu'
      ? threads !== undefined && badge(counted(threads, 'thread'), 'plain')
      : software && softwareBadge(),
  );
}

export function digestLabel(digest: string): HTMLElement {
  return element('code', { className: 'digest', title: digest }, digest.slice(0, 16));
}

export function agreement(isSame: boolean): HTMLElement {
  return isSame ? badge('same bits', 'good') : badge('differs', 'bad');
}

export function duration(milliseconds: number): string {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
}
