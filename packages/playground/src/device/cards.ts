import { badge, element } from '../ui/dom.ts';
import { BACKEND_TITLES, machineLabel } from '../ui/results.ts';
import type { Probed } from './probe.ts';

function facts(title: string, pairs: readonly (readonly [string, string])[]): HTMLElement {
  const entries = pairs.flatMap(([name, value]) => [
    element('dt', {}, name),
    element('dd', {}, value),
  ]);
  return element('details', {}, element('summary', {}, title), element('dl', {}, ...entries));
}

export function backendCard(report: Probed, isSelected: boolean): HTMLElement {
  const {
    name,
    available,
    exact,
    reason,
    adapter,
    features = [],
    limits = {},
    strategies,
  } = report;
  const verdict = exact
    ? badge('exact', 'good')
    : available
      ? badge('not exact', 'bad')
      : badge('not available', 'plain');
  const sizes = Object.entries<number>(limits).map(
    ([limit, size]) => [limit, size.toLocaleString('en')] as const,
  );
  return element(
    'article',
    { className: 'card', ariaLabel: BACKEND_TITLES[name] },
    element(
      'h3',
      {},
      machineLabel({ ...report, backend: name }),
      verdict,
      isSelected && badge('chosen by default', 'plain'),
    ),
    available && element('p', {}, adapter),
    element('p', 'quiet', reason.replace(/^passed|^failed/, 'It $&')),
    name === 'webgpu' &&
      !isSecureContext &&
      element('p', 'quiet', 'Browsers offer it only over HTTPS, or from localhost.'),
    name === 'cpu' &&
      !crossOriginIsolated &&
      element(
        'p',
        'quiet',
        'It has one thread, as this page is served without cross-origin isolation.',
      ),
    available && facts('Features and limits', [['features', features.join(', ')], ...sizes]),
    available &&
      facts(
        'Strategies',
        strategies.map(({ operation, strategy }) => [operation, strategy]),
      ),
  );
}
