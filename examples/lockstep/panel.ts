import { SIDE, type Snapshot } from './membrane.ts';

/** Adds a figure to the page, and gives the function that draws a snapshot in it. */
export function addPanel(title: string): (snapshot: Snapshot) => void {
  const figure = document.createElement('figure');
  const canvas = Object.assign(document.createElement('canvas'), { width: SIDE, height: SIDE });
  const caption = document.createElement('figcaption');
  figure.append(canvas, caption);
  document.querySelector('.panels')!.append(figure);
  caption.textContent = title;

  return ({ cells, digest }) => {
    const heights = cells.filter((_, place) => place % 2 === 0);
    // Scaled to the highest ripple, so that there is something to see to the very end.
    const peak = Math.max(...heights.map(Math.abs));
    const image = new ImageData(SIDE, SIDE);
    heights.forEach((height, cell) => {
      const [up, down] = [height, -height].map((side) => Math.max(side / (peak || 1), 0));
      image.data.set([22 + 233 * up, 27 + 140 * (up + down), 38 + 217 * down, 255], 4 * cell);
    });
    canvas.getContext('2d')!.putImageData(image, 0, 0);
    caption.textContent = `${title}: ${digest.slice(0, 6)}, peak ${peak.toPrecision(2)}`;
  };
}
