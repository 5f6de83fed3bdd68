import { createEngine, digest, type EngineOptions } from 'isobit';
import { mandelbrot } from './mandelbrot.ts';
import type { Reply, View } from './messages.ts';

// The page names its worker after the back end.
const opening = createEngine({ backend: self.name as EngineOptions['backend'] });

async function paint({ width, height, corner, pixelSize }: View): Promise<void> {
  const engine = await opening;
  const { pixels } = engine.run(mandelbrot, [width, height], { corner, pixelSize });
  const words = await pixels.read();
  pixels.dispose();
  const image = new ImageData(new Uint8ClampedArray(words.buffer as ArrayBuffer), width, height);
  const reply: Reply = { image, backend: engine.info.backend, digest: await digest(words) };
  postMessage(reply, { transfer: [image.data.buffer] });
}

addEventListener('message', ({ data }: MessageEvent<View>) => {
  paint(data).catch(({ message }: Error) => postMessage({ error: message } satisfies Reply));
});
