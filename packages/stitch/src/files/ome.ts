/** The OME-XML that describes an OME-TIFF, read and written. */
import { InputError } from '@isobit/ir';
import type { Mosaic } from '../mosaic/blend.ts';
import { quote } from '../names.ts';
import type { Channel, Point } from '../types.ts';
import { planeCountOf } from './samples.ts';
import {
  indexIn,
  micrometresIn,
  OUR_ORDER,
  pixelSizeOf,
  placeIn,
  type Axis,
  type Counts,
  type PageStack,
} from './tiff-axes.ts';

interface XmlElement {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: XmlElement[];
  text: string;
}

async function parseXml(xml: string): Promise<XmlElement> {
  const parser = new (await import('saxes')).SaxesParser();
  const open: XmlElement[] = [{ name: '', attributes: {}, children: [], text: '' }];
  parser.on('opentag', ({ name, attributes }) => {
    const element = { name: name.replace(/.*:/, ''), attributes, children: [], text: '' };
    open.at(-1)!.children.push(element);
    open.push(element);
  });
  parser.on('text', (text) => (open.at(-1)!.text += text));
  parser.on('closetag', () => open.pop());
  parser.write(xml).close();
  return open[0].children[0];
}

const childrenOf = (parent: XmlElement | undefined, name: string): XmlElement[] =>
  parent?.children.filter((child) => child.name === name) ?? [];

/** In micrometres, which are also what a stage's "reference frame" means as a rule. */
function lengthOf(element: XmlElement | undefined, key: string): number {
  const unit = element?.attributes[`${key}Unit`] ?? 'reference frame';
  return Number(element?.attributes[key]) * (unit === 'reference frame' ? 1 : micrometresIn(unit));
}

function pointOf(element: XmlElement | undefined, prefix: string): Point | undefined {
  const [x, y] = ['X', 'Y'].map((axis) => lengthOf(element, prefix + axis));
  return Number.isFinite(x + y) ? { x, y } : undefined;
}

function channelOf(element: XmlElement | undefined): Channel {
  const { Name, Color } = element?.attributes ?? {};
  return { name: Name, colour: Color === undefined ? undefined : Number(Color) >>> 8 };
}

/** The id by which a description that a set of files share refers to this one. Micro-Manager's gives only names. */
function ownIdIn(root: XmlElement, path: string): string | undefined {
  if (root.attributes.UUID !== undefined) return root.attributes.UUID;
  const ids = ['Image', 'Pixels', 'TiffData', 'UUID'].reduce(
    (parents, name) => parents.flatMap((parent) => childrenOf(parent, name)),
    [root],
  );
  if (new Set(ids.map(({ text }) => text.trim())).size < 2) return ids[0]?.text.trim();
  const fileNameOf = (name = ''): string => name.replace(/.*[/\\]/, '');
  const own = ids.find(({ attributes }) => fileNameOf(attributes.FileName) === fileNameOf(path));
  if (own) return own.text.trim();
  throw new InputError(
    `${path} is one of a set of files that know each other by name, such as ${quote(ids[0].attributes.FileName ?? '')}; give it its first name back`,
  );
}

/** One of the images whose pixels are in this file. */
export async function omeStack(
  xml: string,
  name: string,
  pageCount: number,
  series: number,
): Promise<PageStack | undefined> {
  const root = await parseXml(xml);
  const ownId = ownIdIn(root, name);
  const runsHere = (pixels: XmlElement): XmlElement[] =>
    childrenOf(pixels, 'TiffData').filter((run) =>
      childrenOf(run, 'UUID').every(({ text }) => text.trim() === ownId),
    );
  const images = childrenOf(root, 'Image')
    .flatMap((image) => childrenOf(image, 'Pixels').map((pixels) => ({ image, pixels })))
    .filter(({ pixels }) => runsHere(pixels).length > 0);
  // Images of other sizes are labels and overviews.
  const alike = images.filter(({ pixels }) =>
    ['SizeX', 'SizeY'].every((key) => pixels.attributes[key] === images[0].pixels.attributes[key]),
  );
  if (alike.length === 0) return undefined;
  if (!alike[series]) throw new Error(`it has no series ${series}`);
  const { image, pixels } = alike[series];
  const channels = childrenOf(pixels, 'Channel');
  const places = placesOfPages(pixels, runsHere(pixels), pageCount);
  const [cs, zs, ts] = OUR_ORDER.map((axis) =>
    [...new Set([...places.values()].map((place) => place[axis]))].sort((a, b) => a - b),
  );
  const counts = { C: cs.length, Z: zs.length, T: ts.length };
  if (places.size === 0 || places.size !== counts.C * counts.Z * counts.T)
    throw new Error('some of the planes that it describes are missing');
  const pages = new Array<number>(places.size);
  for (const [page, { C, Z, T }] of places)
    pages[indexIn(OUR_ORDER, counts, { C: cs.indexOf(C), Z: zs.indexOf(Z), T: ts.indexOf(T) })] =
      page;
  const [x, y, z] = ['X', 'Y', 'Z'].map((axis) => lengthOf(pixels, `PhysicalSize${axis}`));
  return {
    channels: cs.map((channel) => channelOf(channels[channel])),
    slices: counts.Z,
    frames: counts.T,
    pixelSize: pixelSizeOf(x, y, z),
    stagePosition:
      pointOf(childrenOf(pixels, 'Plane')[0], 'Position') ??
      pointOf(childrenOf(image, 'StageLabel')[0], ''),
    series: alike.length > 1 ? alike.length : undefined,
    pages,
  };
}

function placesOfPages(
  pixels: XmlElement,
  runs: readonly XmlElement[],
  pageCount: number,
): Map<number, Counts> {
  const { DimensionOrder = 'XYCZT', SizeC = 1, SizeZ = 1, SizeT = 1 } = pixels.attributes;
  const order = [...DimensionOrder.slice(2)] as Axis[];
  const samples = Number(childrenOf(pixels, 'Channel')[0]?.attributes.SamplesPerPixel ?? 1);
  const counts = { C: Math.ceil(Number(SizeC) / samples), Z: Number(SizeZ), T: Number(SizeT) };
  const places = new Map<number, Counts>();
  for (const { attributes } of runs) {
    const { IFD, PlaneCount = IFD === undefined ? counts.C * counts.Z * counts.T : 1 } = attributes;
    const [C, Z, T] = OUR_ORDER.map((axis) => Number(attributes[`First${axis}`] ?? 0));
    const [first, count] = [Number(IFD ?? 0), Number(PlaneCount)];
    if (!(first >= 0 && first + count <= pageCount))
      throw new Error(`it describes ${first + count} planes, and has ${pageCount} pages`);
    for (let step = 0; step < count; step++)
      places.set(first + step, placeIn(order, counts, indexIn(order, counts, { C, Z, T }) + step));
  }
  return places;
}

/** Only ASCII is left, which is all that a TIFF field may hold. */
const escaped = (text: string): string =>
  text.replace(/\p{Cc}/gu, ' ').replace(/[^ -~]|["&<>]/gu, (odd) => `&#${odd.codePointAt(0)};`);

const tagOf = (
  name: string,
  attributes: Record<string, string | number | boolean | undefined>,
  end = '/>',
): string =>
  `<${name}${Object.entries(attributes)
    .map(([key, value]) => (value === undefined ? '' : ` ${key}="${escaped(String(value))}"`))
    .join('')}${end}`;

/** OME has one colour where others have a table, and that is the table's brightest end. */
function colourOf({ colour, palette }: Channel): number | undefined {
  if (colour !== undefined || !palette) return colour;
  return [1, 2, 3].reduce(
    (rgb, third) => (rgb << 8) | (palette[(third * palette.length) / 3 - 1] >> 8),
    0,
  );
}

export function omeXml({
  width,
  height,
  channels: samples,
  bits,
  sampleFormat,
  stack,
}: Omit<Mosaic, 'bands'>): string {
  const pixels = {
    ID: 'Pixels:0',
    DimensionOrder: 'XYCZT',
    Type: sampleFormat !== 'float' ? sampleFormat + bits : bits === 64 ? 'double' : 'float',
    SizeX: width,
    SizeY: height,
    SizeC: samples * stack.channels.length,
    SizeZ: stack.slices,
    SizeT: stack.frames,
    Interleaved: samples > 1,
    BigEndian: false,
    PhysicalSizeX: stack.pixelSize?.x,
    PhysicalSizeY: stack.pixelSize?.y,
    PhysicalSizeZ: stack.pixelSize?.z,
  };
  const channels = stack.channels.map((channel, at) => {
    const colour = colourOf(channel);
    const Color = colour === undefined ? undefined : (colour << 8) | 0xff;
    return tagOf('Channel', {
      ID: `Channel:0:${at}`,
      Name: channel.name,
      SamplesPerPixel: samples,
      Color,
    });
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    tagOf(
      'OME',
      { xmlns: 'http://www.openmicroscopy.org/Schemas/OME/2016-06', Creator: 'isobit' },
      '>',
    ),
    '<Image ID="Image:0" Name="mosaic">',
    tagOf('Pixels', pixels, '>'),
    ...channels,
    tagOf('TiffData', { IFD: 0, PlaneCount: planeCountOf(stack) }),
    '</Pixels></Image></OME>',
  ].join('');
}
