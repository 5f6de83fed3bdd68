const FRAME = /(?:\(|@|at (?:async )?)((?:[a-z]+:|\/)[^()@]*?|[a-z]+:[^()]*?):(\d+):(\d+)\)?$/i;

function frames(): { file: string; position: string }[] {
  return (new Error().stack ?? '').split('\n').flatMap((line) => {
    const match = FRAME.exec(line);
    return match ? [{ file: match[1], position: `${match[2]}:${match[3]}` }] : [];
  });
}

/** The `file:line:column` of the nearest caller outside the folder that holds the builder. */
export function userLocation(): string | undefined {
  const stack = frames();
  if (stack.length === 0) return undefined;
  const ownFolder = stack[0].file.replace(/[^/\\]*$/, '');
  const outside = stack.find(
    ({ file }) => !file.startsWith(ownFolder) && !file.startsWith('node:'),
  );
  return outside && `${outside.file.replace(/^file:\/\//, '')}:${outside.position}`;
}
