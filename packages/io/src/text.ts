/** Each text with its `end`, in pieces large enough to write efficiently. */
export function* inPieces(texts: Iterable<string>, end = ''): Generator<string> {
  let piece = '';
  for (const text of texts) {
    piece += text + end;
    if (piece.length < 0x10000) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}

/** A header and `count` lines, in pieces. */
export function textLines(
  header: string,
  count: number,
  line: (index: number) => string,
): Generator<string> {
  function* lines(): Generator<string> {
    yield header;
    for (let index = 0; index < count; index++) yield line(index);
  }
  return inPieces(lines(), '\n');
}
