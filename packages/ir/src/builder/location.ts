/** Marked code knows its own place, even in a bundle that has no source map. */
export const running: { trace?: { readonly language?: { readonly location?: string } } } = {};

const FRAME = /(?:\(|@|at (?:async )?)((?:[a-z]+:|\/)[^()@]*?|[a-z]+:[^()]*?):(\d+):(\d+)\)?$/i;

/** The default of ten frames can end inside the builder. */
const STACK_DEPTH = 24;

/** Node names a module by its URL, or by its path if it has a source map. */
const pathOf = (file: string): string =>
  file.startsWith('file://') ? decodeURI(file.slice(7)) : file;

function frames(): { file: string; position: string }[] {
  const errors = Error as { stackTraceLimit?: number };
  const usualDepth = errors.stackTraceLimit;
  // Reflect.set, since a hardened page may have frozen Error.
  Reflect.set(errors, 'stackTraceLimit', STACK_DEPTH);
  const { stack = '' } = new Error();
  Reflect.set(errors, 'stackTraceLimit', usualDepth);
  return stack.split('\n').flatMap((line) => {
    const match = FRAME.exec(line);
    return match ? [{ file: pathOf(match[1]), position: `${match[2]}:${match[3]}` }] : [];
  });
}

/** The `file:line:column` of the nearest caller outside the folder that holds the builder. */
export function userLocation(): string | undefined {
  const marked = running.trace?.language?.location;
  if (marked) return marked;
  const stack = frames();
  if (stack.length === 0) return undefined;
  const ownFolder = stack[0].file.replace(/[^/\\]*$/, '');
  const outside = stack.find(
    ({ file }) => !file.startsWith(ownFolder) && !file.startsWith('node:'),
  );
  return outside && `${outside.file}:${outside.position}`;
}
