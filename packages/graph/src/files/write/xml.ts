import {
  valueText,
  type Attribute,
  type AttributeType,
  type AttributeValue,
} from '../attributes/attribute.ts';

export const XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n';

/** As both GEXF and GraphML name them. */
export const XML_TYPES: Readonly<Record<AttributeType, string>> = {
  string: 'string',
  boolean: 'boolean',
  integer: 'long',
  double: 'double',
  json: 'string',
};

const NOT_IN_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** What XML cannot hold at all is spelt out, so that ids stay distinct. */
export function xmlText(value: AttributeValue): string {
  if (typeof value === 'number') return String(value).replace('Infinity', 'INF');
  return valueText(value)
    .replace(NOT_IN_XML, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`)
    .replace(/[<>&"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Each pair that has a value, after a space. */
export function xmlPairs(pairs: Record<string, AttributeValue | undefined>): string {
  let text = '';
  for (const name in pairs)
    if (pairs[name] !== undefined) text += ` ${name}="${xmlText(pairs[name])}"`;
  return text;
}

export const builtInOf = (attributes: readonly Attribute[], name: string): Attribute | undefined =>
  attributes.find((attribute) => attribute.builtIn && attribute.name === name);
