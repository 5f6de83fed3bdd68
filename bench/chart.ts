/** The performance page's chart: each speed that has a target, on a logarithmic axis. */
export interface Bar {
  readonly label: string;
  readonly value: number;
  readonly target: number;
}

const [WIDTH, LABELS, ROW, MARGIN] = [960, 520, 17, 26];
const TICKS = [0.1, 0.3, 1, 3, 10, 30, 100];
const MOST_LETTERS = 84;
const COLOURS = { met: '#2a7f62', missed: '#c8452d', rule: '#d5d9de', ink: '#24292f' };

function xOf(value: number): number {
  const [low, high] = [TICKS[0], TICKS.at(-1)!];
  const share = Math.log(Math.min(Math.max(value, low), high) / low) / Math.log(high / low);
  return Math.round(LABELS + share * (WIDTH - LABELS - 56));
}

function text(x: number, y: number, anchor: string, content: string): string {
  const escaped = content.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<text x="${x}" y="${y}" text-anchor="${anchor}">${escaped}</text>`;
}

const upright = (x: number, y: number, height: number, colour: string): string =>
  `<path d="M${x} ${y}v${height}" stroke="${colour}"/>`;

function drawBar({ label, value, target }: Bar, row: number): string {
  const y = MARGIN + row * ROW;
  const [left, right] = [xOf(Math.min(value, 1)), xOf(Math.max(value, 1))];
  const fill = value >= target ? COLOURS.met : COLOURS.missed;
  const short = label.length > MOST_LETTERS ? `${label.slice(0, MOST_LETTERS - 1)}…` : label;
  return [
    text(LABELS - 8, y + 12, 'end', short),
    `<rect x="${left}" y="${y + 3}" width="${Math.max(right - left, 1)}" height="${ROW - 6}" fill="${fill}"/>`,
    upright(xOf(target), y + 1, ROW - 2, COLOURS.ink),
    text(Math.max(right, xOf(target)) + 5, y + 12, 'start', `${value}×`),
  ].join('');
}

export function drawChart(bars: readonly Bar[]): string {
  const height = bars.length * ROW;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height + MARGIN + 8}" font-family="sans-serif" font-size="11" fill="${COLOURS.ink}">`,
    '<rect width="100%" height="100%" fill="white"/>',
    ...TICKS.map(
      (tick) =>
        upright(xOf(tick), MARGIN, height, COLOURS.rule) +
        text(xOf(tick), MARGIN - 8, 'middle', `${tick}×`),
    ),
    ...bars.map(drawBar),
    '</svg>\n',
  ].join('\n');
}
