/** The performance page's chart: speeds over the peers, first call above warm, on a logarithmic axis. */
export interface Span {
  readonly low: number;
  readonly high: number;
  readonly text: string;
  readonly target?: number;
  readonly isMissed: boolean;
}

export interface ChartRow {
  readonly label: string;
  readonly first?: Span;
  readonly warm?: Span;
}

const [WIDTH, LABELS, BAR, ROW, TOP] = [960, 400, 10, 24, 22];
const TICKS = [0.1, 0.3, 1, 3, 10, 30, 100, 300];
const COLOURS = {
  first: '#1f5fa8',
  warm: '#9cc3e6',
  missed: '#c8452d',
  rule: '#d5d9de',
  ink: '#24292f',
};

function xOf(value: number): number {
  const [low, high] = [TICKS[0], TICKS.at(-1)!];
  const share = Math.log(Math.min(Math.max(value, low), high) / low) / Math.log(high / low);
  return Math.round(LABELS + share * (WIDTH - LABELS - 56));
}

function text(x: number, y: number, anchor: string, content: string, fill = COLOURS.ink): string {
  const escaped = content.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<text x="${x}" y="${y}" text-anchor="${anchor}" fill="${fill}">${escaped}</text>`;
}

const upright = (x: number, y: number, height: number, colour: string): string =>
  `<path d="M${x} ${y}v${height}" stroke="${colour}"/>`;

const box = (left: number, right: number, y: number, fill: string): string =>
  `<rect x="${left}" y="${y}" width="${Math.max(right - left, 1)}" height="${BAR - 1}" fill="${fill}"/>`;

/** The bar runs from parity to the slowest case, and a line goes on to the fastest. */
function drawSpan(span: Span | undefined, y: number, fill: string): string {
  if (!span) return '';
  const { low, high, target, isMissed } = span;
  const end = xOf(Math.max(high, target ?? 1, 1));
  return [
    box(xOf(Math.min(low, 1)), xOf(Math.max(low, 1)), y, fill),
    `<path d="M${xOf(low)} ${y + 4.5}H${xOf(high)}" stroke="${fill}" stroke-width="2"/>`,
    target ? upright(xOf(target), y - 1, BAR + 1, COLOURS.ink) : '',
    text(end + 5, y + BAR - 1, 'start', span.text, isMissed ? COLOURS.missed : COLOURS.ink),
  ].join('');
}

function drawRow({ label, first, warm }: ChartRow, row: number): string {
  const y = TOP + row * ROW + 2;
  return (
    text(LABELS - 8, y + BAR + 3, 'end', label) +
    drawSpan(first, y, COLOURS.first) +
    drawSpan(warm, y + BAR, COLOURS.warm)
  );
}

const KEY = [
  box(8, 24, 6, COLOURS.first) + text(28, 14, 'start', 'first call'),
  box(88, 104, 6, COLOURS.warm) + text(108, 14, 'start', 'warm'),
  upright(156, 5, BAR + 1, COLOURS.ink) + text(162, 14, 'start', 'target'),
  text(208, 14, 'start', 'missed', COLOURS.missed),
];

export function drawChart(rows: readonly ChartRow[]): string {
  const height = rows.length * ROW;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${TOP + height + 4}" font-family="sans-serif" font-size="11">`,
    '<rect width="100%" height="100%" fill="white"/>',
    ...KEY,
    ...TICKS.map(
      (tick) =>
        upright(xOf(tick), TOP, height, COLOURS.rule) + text(xOf(tick), 14, 'middle', `${tick}×`),
    ),
    ...rows.map(drawRow),
    '</svg>\n',
  ].join('\n');
}
