/** The ways to show a table of results. */
import { button, labelled, toolbar } from '../ui/controls.ts';
import { element, fill } from '../ui/dom.ts';
import { figure, imageFigure } from '../ui/figure.ts';
import { numberText } from './number-text.ts';
import { pixelsOf, rangeOf } from './pixels.ts';
import type { Sheet } from './tables.ts';

const CELLS_PER_PAGE = 2000;
const MOST_ROWS_PER_PAGE = 100;
const PLOT = { width: 960, height: 540 };
const [PLOT_MARGIN, MOST_JOINED, MOST_PLOTTED, MOST_IMAGE_SIDE] = [40, 1000, 200_000, 16_384];
const COLOURS = {
  blue: '#6ea8ff',
  amber: '#ffc861',
  green: '#5fd8a4',
  red: '#ff8a8a',
  violet: '#c792ff',
  white: '#e2e8f3',
};

function wholeField(
  value: number,
  min: number,
  max: number,
  onchange: () => void,
): HTMLInputElement {
  const field = element('input', {
    type: 'number',
    value: String(value),
    min: String(min),
    max: String(max),
  });
  field.onchange = () => {
    field.valueAsNumber = Math.max(Math.min(Math.round(field.valueAsNumber) || min, max), min);
    onchange();
  };
  return field;
}

function asTable({ rows, columns }: Sheet): HTMLElement {
  const perPage = Math.min(Math.ceil(CELLS_PER_PAGE / columns.length), MOST_ROWS_PER_PAGE);
  const body = element('tbody');
  const head = ['index', ...columns.map(({ name, scalar }) => `${name}: ${scalar}`)];
  const pane = element(
    'div',
    { className: 'pane values', tabIndex: 0 },
    element(
      'table',
      {},
      element('thead', {}, element('tr', {}, ...head.map((text) => element('th', {}, text)))),
      body,
    ),
  );
  const show = (): void => {
    const first = from.valueAsNumber;
    const lines = Array.from({ length: Math.min(perPage, rows - first) }, (_, k) => {
      const texts = columns.map(({ values, scalar }) => numberText(values[first + k], scalar));
      return element(
        'tr',
        {},
        ...[String(first + k), ...texts].map((text) => element('td', {}, text)),
      );
    });
    fill(body, ...lines);
    [earlier.disabled, later.disabled, pane.scrollTop] = [first === 0, first + perPage >= rows, 0];
  };
  const from = wholeField(0, 0, rows - 1, show);
  const [earlier, later] = [-perPage, perPage].map((step) =>
    button(step < 0 ? 'Previous' : 'Next', () => {
      from.valueAsNumber = Math.max(from.valueAsNumber + step, 0);
      show();
    }),
  );
  show();
  return element(
    'div',
    {},
    pane,
    rows > perPage && toolbar(labelled('From index', from), earlier, later),
  );
}

function asPlot({ rows, columns: all }: Sheet): HTMLElement {
  const [names, colours] = [Object.keys(COLOURS), Object.values(COLOURS)];
  const columns = all.slice(0, colours.length);
  const [low, high] = rangeOf(columns);
  const { width, height } = PLOT;
  const xOf = (row: number): number =>
    PLOT_MARGIN / 2 + ((width - PLOT_MARGIN) * row) / (rows - 1 || 1);
  const yOf = (value: number): number =>
    PLOT_MARGIN + (height - 2 * PLOT_MARGIN) * (high > low ? (high - value) / (high - low) : 0.5);
  const step = Math.ceil(rows / MOST_PLOTTED);
  const caption = [
    columns.map(({ name }, k) => `${name} in ${names[k]}`).join(', '),
    `against the index, from 0 to ${rows - 1}${step > 1 ? ` in steps of ${step}` : ''}`,
  ];
  return figure(caption.join(', '), PLOT, (context) => {
    const dot = rows > MOST_JOINED ? 1.5 : 5;
    columns.forEach(({ values }, k) => {
      Object.assign(context, {
        fillStyle: colours[k],
        strokeStyle: colours[k],
        lineWidth: 1.5,
      }).beginPath();
      for (let row = 0; row < rows; row += step) {
        const [x, y] = [xOf(row), yOf(Number(values[row]))];
        context.fillRect(x - dot / 2, y - dot / 2, dot, dot);
        if (rows <= MOST_JOINED) context.lineTo(x, y);
      }
      context.stroke();
    });
    Object.assign(context, { fillStyle: '#97a3b8', font: '24px system-ui, sans-serif' });
    context.fillText(String(Number(high.toPrecision(6))), PLOT_MARGIN / 2, PLOT_MARGIN - 10);
    context.fillText(String(Number(low.toPrecision(6))), PLOT_MARGIN / 2, height - 10);
  });
}

function asImage(sheet: Sheet, knownWidth?: number): HTMLElement {
  const [{ rows }, { bytes, key }, holder] = [sheet, pixelsOf(sheet), element('div', 'pixels')];
  const show = (): void => {
    const image = new ImageData(width.valueAsNumber, Math.ceil(rows / width.valueAsNumber));
    image.data.set(bytes);
    fill(holder, imageFigure(`${image.width} × ${image.height}: ${key}`, image));
  };
  const [least, most] = [Math.ceil(rows / MOST_IMAGE_SIDE), Math.min(rows, MOST_IMAGE_SIDE)];
  const width = wholeField(knownWidth ?? Math.ceil(Math.sqrt(rows)), least, most, show);
  show();
  return element('div', {}, holder, toolbar(labelled('Width', width)));
}

export const DISPLAYS: Readonly<
  Record<'Table' | 'Plot' | 'Image', (sheet: Sheet, width?: number) => HTMLElement>
> = {
  Table: asTable,
  Plot: asPlot,
  Image: asImage,
};
