const COMMENTS_AND_STRINGS = /\/\/.*|\/\*[^]*?(?:\*\/|$)|`(?:[^`\\]|\\[^])*(?:`|$)|'.*?'|".*?"/g;
const ONLY_IN_WGSL = /@(?:compute|group|binding|vertex|fragment)\b|\bvar\s*<|^\s*fn\s+\w+\s*\(/m;

/** Whether the text is a shader by itself, and not a script, which may hold one in a string. */
export const isWgsl = (text: string): boolean =>
  ONLY_IN_WGSL.test(text.replace(COMMENTS_AND_STRINGS, ' '));
