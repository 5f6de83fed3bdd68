import type { Reply, View } from './messages.ts';

const canvas = document.querySelector('canvas')!;
const status = document.querySelector('output')!;
const backend = new URLSearchParams(location.search).get('backend') ?? 'auto';
const worker = new Worker(new URL('./worker.ts', import.meta.url), {
  type: 'module',
  name: backend,
});

worker.addEventListener('message', ({ data }: MessageEvent<Reply>) => {
  if ('error' in data) {
    status.value = `Failed: ${data.error}`;
    return;
  }
  canvas.getContext('2d')!.putImageData(data.image, 0, 0);
  status.value = `${data.backend}, digest ${data.digest}`;
});

const { width, height } = canvas;
let view: View = { width, height, corner: [-2.25, -1.125], pixelSize: 3 / width };
worker.postMessage(view);

canvas.addEventListener('click', ({ offsetX, offsetY }) => {
  const pixelSize = view.pixelSize / 2;
  const shift = (pixelSize * width) / canvas.clientWidth;
  const [x, y] = view.corner;
  view = { ...view, corner: [x + offsetX * shift, y + offsetY * shift], pixelSize };
  worker.postMessage(view);
});
