import { createEngine, digest, u8x4, type EngineOptions } from 'isobit';
import { blur, edges } from './filters.ts';
import { picture } from './picture.ts';

const SIDE = 128;
const status = document.querySelector('output')!;

async function main(): Promise<void> {
  const backend = new URLSearchParams(location.search).get('backend') ?? 'auto';
  const engine = await createEngine({ backend: backend as EngineOptions['backend'] });
  const size = [SIDE, SIDE];
  const pixels = engine.buffer(picture(SIDE, SIDE), u8x4);
  const blurred = engine.run(blur, size, { size, pixels }).out;
  const outlined = engine.run(edges, size, { size, pixels: blurred }).out;

  const images = await Promise.all([pixels, blurred, outlined].map((buffer) => buffer.read()));
  document.querySelectorAll('canvas').forEach((canvas, k) => {
    canvas.width = canvas.height = SIDE;
    const bytes = new Uint8ClampedArray(images[k]);
    canvas.getContext('2d')!.putImageData(new ImageData(bytes, SIDE), 0, 0);
  });
  status.value = `${engine.info.backend}, digest ${await digest(images[2])}`;
}

main().catch((error: Error) => (status.value = `Failed: ${error.message}`));
