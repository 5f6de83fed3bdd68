const OUTPUT_BYTES = 1 << 17;
/** zlib's code for the largest window, with a gzip header. */
const GZIP_WINDOW = 31;

/** Uses zlib's own calls, since pako's `Inflate` stops at a member that ends where a piece does. */
export async function* inflate(pieces: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const zlib = await import('pako');
  const stream = new zlib.ZStream();
  zlib.zlibInflateInit2(stream, GZIP_WINDOW);
  let hasEnded = false;
  for await (const input of pieces) {
    Object.assign(stream, { input, next_in: 0, avail_in: input.length });
    do {
      // Tapes and some servers pad a file with zeros.
      if (hasEnded && input.subarray(stream.next_in).every((byte) => byte === 0)) break;
      if (hasEnded) zlib.zlibInflateReset(stream);
      const output = new Uint8Array(OUTPUT_BYTES);
      Object.assign(stream, { output, next_out: 0, avail_out: OUTPUT_BYTES });
      const status = zlib.zlibInflate(stream, zlib.Z_NO_FLUSH);
      if (status !== zlib.Z_BUF_ERROR && status < 0) throw new Error(stream.msg);
      hasEnded = status === zlib.Z_STREAM_END;
      yield output.subarray(0, stream.next_out);
    } while (stream.avail_in > 0 || (stream.avail_out === 0 && !hasEnded));
  }
  if (!hasEnded) throw new Error('unexpected end of file');
}
