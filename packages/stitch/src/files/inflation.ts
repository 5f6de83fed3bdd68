/** Deflate never does better than this. */
const BEST_RATIO = 1032;
/** Data that cannot unpack to more is harmless, and is not worth unpacking twice. */
const HARMLESS_BYTES = 1 << 24;

export const overflow = (most: number): Error =>
  new Error(`its pixels unpack to more than the ${most} bytes that its header allows`);

/** Refuses zlib data that unpacks to over `most` bytes. The decoders would keep it all. */
export async function checkInflation(parts: readonly Uint8Array[], most: number): Promise<void> {
  const packed = new Blob(parts as Uint8Array<ArrayBuffer>[]);
  if (BEST_RATIO * packed.size <= Math.max(most, HARMLESS_BYTES)) return;
  const reader = packed.stream().pipeThrough(new DecompressionStream('deflate')).getReader();
  for (let total = 0; total <= most;) {
    // Some platforms fail on the padding that may follow the data. The decoder judges that.
    const { value } = await reader
      .read()
      .catch((error) => (total > 0 ? { value: undefined } : Promise.reject(error)));
    if (!value) return;
    total += value.length;
  }
  await reader.cancel().catch(() => {});
  throw overflow(most);
}
