/** Labels, sizes and colours, by the names that programs give them. */
import { findAttribute, isNumeric, valueText, type Attribute } from './attribute.ts';

/** Red, green and blue from 0 to 255, and the opacity from 0 to 1. */
export type Rgba = readonly [red: number, green: number, blue: number, opacity: number];

const COLOUR_NAMES = new Map(
  Object.entries({
    black: '#000000',
    blue: '#0000ff',
    brown: '#a52a2a',
    cyan: '#00ffff',
    gold: '#ffd700',
    gray: '#808080',
    green: '#008000',
    grey: '#808080',
    magenta: '#ff00ff',
    orange: '#ffa500',
    pink: '#ffc0cb',
    purple: '#800080',
    red: '#ff0000',
    white: '#ffffff',
    yellow: '#ffff00',
  }),
);

/** Reads `#rgb`, `#rrggbb`, `#rrggbbaa`, `rgb(…)`, `rgba(…)` and the commonest names. */
export function parseColour(value: unknown): Rgba | undefined {
  if (typeof value !== 'string') return undefined;
  const lower = value.trim().toLowerCase();
  const text = (COLOUR_NAMES.get(lower) ?? lower).replace(/^#(.)(.)(.)$/, '#$1$1$2$2$3$3');
  const hex = /^#([\da-f]{2})([\da-f]{2})([\da-f]{2})([\da-f]{2})?$/.exec(text);
  if (hex) {
    const [red, green, blue, alpha] = hex.slice(1).map((pair) => parseInt(pair ?? 'ff', 16));
    return [red, green, blue, alpha / 255];
  }
  const [, red, green, blue, opacity = 1] =
    /^rgba?\((\d+), *(\d+), *(\d+)(?:, *(\d*\.?\d+(?:e-\d+)?))?\)$/.exec(text) ?? [];
  return red ? [Number(red), Number(green), Number(blue), Number(opacity)] : undefined;
}

/** As CSS writes it. Undefined unless all three channels are there. */
export function colourText(channels: readonly unknown[], opacity = 1): string | undefined {
  const bytes = channels.map((channel) => Math.round(Number(channel)));
  if (!bytes.every((byte) => byte >= 0 && byte <= 255)) return undefined;
  if (opacity < 1) return `rgba(${bytes.join()},${opacity})`;
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}

export function labelsIn(attributes: readonly Attribute[]): Attribute | undefined {
  return findAttribute(attributes, 'label', 'name', 'shared_name', 'shared name', 'title');
}

/** The label, or `undefined` for none or an empty one. */
export function labelAt(labels: Attribute | undefined, index: number): string | undefined {
  return valueText(labels?.at(index)) || undefined;
}

export function sizesIn(attributes: readonly Attribute[]): Attribute | undefined {
  return findAttribute(attributes.filter(isNumeric), 'size');
}

/** From `color`, or from the `r`, `g` and `b` of Gephi's GraphML. */
export function coloursIn(attributes: readonly Attribute[]): (index: number) => Rgba | undefined {
  const colours = findAttribute(attributes, 'fillcolor', 'color', 'colour');
  const channels = [...'rgb'].map((name) => findAttribute(attributes, name));
  return (index) =>
    parseColour(colours?.at(index)) ??
    (channels[0] && parseColour(colourText(channels.map((channel) => channel?.at(index)))));
}
