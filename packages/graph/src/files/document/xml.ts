import { MAX_LINE_BYTES, mebibytes, Problem, quote, type Input } from '@isobit/tables';
import { SaxesParser } from 'saxes';
import type { AttributeType } from '../attributes/attribute.ts';
import { MAX_NESTING } from '../limits.ts';

export interface XmlElement {
  /** Without the root's namespace prefix. Other prefixes stay, so extensions match nothing. */
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly line: number;
  readonly parent: XmlElement | undefined;
  /** Complete when the element closes. Only the text before its first child is kept. */
  text: string;
}

export interface XmlVisitor {
  open(element: XmlElement): void;
  close(element: XmlElement): void;
}

/** Streams the elements of a document. Entities that it declares itself are refused, not expanded. */
export async function visitXml(input: Input, root: string, visitor: XmlVisitor): Promise<void> {
  const parser = new SaxesParser();
  let current: XmlElement | undefined;
  let leaf: XmlElement | undefined;
  let depth = 0;
  let prefix = '';
  let lastTagPosition = 0;
  let ended = false;

  function addText(text: string): void {
    if (leaf) leaf.text += text;
  }
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('opentag', ({ name, attributes }) => {
    const { line } = parser;
    if (!current) prefix = name.slice(0, name.indexOf(':') + 1);
    if (name.startsWith(prefix)) name = name.slice(prefix.length);
    if (!current && name !== root)
      throw new Problem(`expected <${root}>, found ${quote(name)}`, line);
    if (++depth > MAX_NESTING)
      throw new Problem(`elements nest deeper than the limit of ${MAX_NESTING}`, line);
    lastTagPosition = parser.position;
    leaf = current = { name, attributes, line, parent: current, text: '' };
    visitor.open(current);
  });
  parser.on('closetag', () => {
    visitor.close(current!);
    current = current!.parent;
    leaf = undefined;
    depth--;
  });
  parser.on('error', ({ message }) => {
    const reason = quote(message.replace(/^\d+:\d+: |\.$/g, ''));
    throw new Problem(
      `${ended ? 'the XML is cut short' : 'malformed XML'}: ${reason}`,
      parser.line,
    );
  });

  const decoder = new TextDecoder('utf-8', { fatal: true });
  function decode(chunk?: Uint8Array): string {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw new Problem('expected UTF-8 text; save the file as UTF-8');
    }
  }

  let started = false;
  for await (const chunk of input.chunks) {
    // XML forbids blank lines before its declaration, but pasted files have them.
    parser.write(started ? decode(chunk) : decode(chunk).replace(/^(\s+)(<\?xml[^>]*>)/, '$2$1'));
    started = true;
    if (parser.position - lastTagPosition > MAX_LINE_BYTES) {
      throw new Problem(
        `an element is longer than the limit of ${mebibytes(MAX_LINE_BYTES)}`,
        parser.line,
      );
    }
  }
  ended = true;
  parser.write(decode()).close();
}

/** The type that GEXF or GraphML declares. Dates, lists and the rest are kept as their text. */
export function declaredType(type: string | undefined): AttributeType | undefined {
  if (type === undefined) return undefined;
  if (/^(int|integer|long|short|byte|biginteger)$/i.test(type)) return 'integer';
  if (/^(float|double|bigdecimal)$/i.test(type)) return 'double';
  return /^bool(ean)?$/i.test(type) ? 'boolean' : 'string';
}
