/** A file that is read in parts, so that one plane of a deep stack costs no more than that plane. */
export interface FileBytes {
  readonly size: number;
  /** Stops short at the end of the file. */
  read(start: number, length: number): Uint8Array | Promise<Uint8Array>;
}

export const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export function fileBytesOf(content: Uint8Array | Blob | FileBytes): FileBytes {
  if ('read' in content) return content;
  if (!('size' in content))
    return {
      size: content.length,
      read: (start, length) => content.subarray(start, start + length),
    };
  return {
    size: content.size,
    read: async (start, length) =>
      new Uint8Array(await content.slice(start, start + length).arrayBuffer()),
  };
}
