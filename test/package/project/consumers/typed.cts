import { createEngine, u32 } from 'isobit';
import { sort } from 'isobit/primitives';

export async function sorted(words: Uint32Array): Promise<void> {
  const engine = await createEngine();
  sort(engine, engine.buffer(words, u32));
}
