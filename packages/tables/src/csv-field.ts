const PLAIN_NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const FORMULA_START = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;
// Other programs split on semicolons and tabs, trim blanks, and skip comment lines.
const NEEDS_QUOTES = /[",;\t\r\n]|^[\s#%]|\s$/;

/**
 * Text as one CSV field. What a spreadsheet would run as a formula gets a leading apostrophe,
 * which keeps it text. Numbers such as `-5` are left as they are.
 */
export function csvField(text: string): string {
  const inert = FORMULA_START.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;
  return NEEDS_QUOTES.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
