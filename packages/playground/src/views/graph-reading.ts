import type { ReadGraphOptions } from 'isobit/graph';
import { labelled, menu, toolbar } from '../ui/controls.ts';
import { element } from '../ui/dom.ts';

/** What the command line's flags would decide, for a file that is ambiguous. */
export function readingForm(onchange: () => void): {
  element: HTMLElement;
  options(): ReadGraphOptions;
} {
  const [source, target, weight, delimiter] = [0, 1, 2, 3].map(() =>
    element('input', { placeholder: 'auto', onchange }),
  );
  const [header, comments] = [0, 1].map(() =>
    menu({ '': 'auto', true: 'yes', false: 'no' }, onchange),
  );
  const decimal = menu({ '': 'auto', point: 'point', comma: 'comma' }, onchange);
  const fields = {
    Source: source,
    Target: target,
    Weight: weight,
    Delimiter: delimiter,
    Header: header,
    Comments: comments,
    Decimal: decimal,
  };
  const answerIn = ({ value }: HTMLSelectElement): boolean | undefined =>
    value ? value === 'true' : undefined;
  return {
    element: element(
      'details',
      {},
      element('summary', {}, 'How to read the file'),
      element(
        'p',
        'quiet',
        'A column is a name, or a position from 1. A weight of 0 ignores the weights.',
      ),
      toolbar(...Object.entries(fields).map(([name, field]) => labelled(name, field))),
    ),
    options: () => ({
      source: source.value || undefined,
      target: target.value || undefined,
      weight: weight.value === '0' ? false : weight.value || undefined,
      delimiter: delimiter.value || undefined,
      header: answerIn(header),
      comments: answerIn(comments),
      decimal: (decimal.value || undefined) as ReadGraphOptions['decimal'],
    }),
  };
}
