import { element } from './dom.ts';

export function figure(
  caption: string,
  { width, height }: Readonly<Record<'width' | 'height', number>>,
  paint: (context: CanvasRenderingContext2D) => void,
): HTMLElement {
  const canvas = element('canvas', { width, height, role: 'img', ariaLabel: caption });
  paint(canvas.getContext('2d', { willReadFrequently: true })!);
  return element('figure', {}, canvas, element('figcaption', {}, caption));
}

export const imageFigure = (caption: string, image: ImageData): HTMLElement =>
  figure(caption, image, (context) => context.putImageData(image, 0, 0));
