/**
 * A checkpoint is `isobitLY`, then little-endian words: the version and the header's length in bytes.
 * The JSON header follows, then the arrays in the order of `arraysOf`, and last a SHA-256 of all
 * that went before, in hexadecimal.
 */
import { digest } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { checkEdges } from '../forest/check-edges.ts';
import type { Network } from './host/model.ts';
import type { State } from './host/state.ts';
import type { Weighing } from './host/weights.ts';
import { checkSettings, SETTING_NAMES, type LayoutSettings, type Settings } from './settings.ts';

export interface Snapshot {
  readonly network: Network;
  readonly settings: Settings;
  readonly weighing: Weighing;
  readonly state: State;
}

interface Header {
  readonly nodeCount: number;
  readonly edgeCount: number;
  readonly iteration: number;
  readonly isWeighted: boolean;
  readonly hasEdgeForce: boolean;
  readonly settings: LayoutSettings;
  readonly weighing: Weighing;
}

const MAGIC = 'isobitLY';
const VERSION = 1;
const PREAMBLE_BYTES = 16;
const DIGEST_BYTES = 64;

const bytesOf = (array: ArrayBufferView): Uint8Array =>
  new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

function arraysOf({ network, state }: Pick<Snapshot, 'network' | 'state'>): Uint8Array[] {
  const { sources, targets, weights = new Float32Array(0), sizes, pinned } = network;
  return [
    state.control,
    state.bodies,
    state.motion,
    state.order,
    sources,
    targets,
    weights,
    sizes,
    pinned,
  ].map(bytesOf);
}

export async function encodeCheckpoint(snapshot: Snapshot): Promise<Uint8Array> {
  const { network, settings, weighing, state } = snapshot;
  const header: Header = {
    nodeCount: network.nodeCount,
    edgeCount: network.sources.length,
    iteration: state.iteration,
    isWeighted: network.weights !== undefined,
    hasEdgeForce: settings.edgeForce !== undefined,
    settings: Object.fromEntries(SETTING_NAMES.map((name) => [name, settings[name]])) as never,
    weighing,
  };
  const encoder = new TextEncoder();
  const text = encoder.encode(JSON.stringify(header));
  const parts = [
    encoder.encode(MAGIC),
    bytesOf(Uint32Array.of(VERSION, text.length)),
    text,
    ...arraysOf(snapshot),
  ];
  const bytes = new Uint8Array(parts.reduce((total, part) => total + part.length, DIGEST_BYTES));
  let offset = 0;
  for (const part of [...parts, encoder.encode(await digest(...parts))]) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}

function parseHeader(text: string): Header | undefined {
  try {
    const header: Header = JSON.parse(text);
    const { nodeCount, edgeCount, iteration, settings, weighing } = header;
    const isWhole =
      [nodeCount, edgeCount, iteration].every((count) => Number.isInteger(count) && count >= 0) &&
      SETTING_NAMES.every((name) => name in settings) &&
      [weighing.unit, weighing.range, weighing.influence].every(Number.isFinite);
    return isWhole ? header : undefined;
  } catch {
    return undefined;
  }
}

export async function decodeCheckpoint(
  bytes: Uint8Array,
): Promise<Snapshot & { hasEdgeForce: boolean }> {
  const textAt = (start: number, end?: number): string =>
    new TextDecoder().decode(bytes.subarray(start, end));
  if (
    !(bytes instanceof Uint8Array) ||
    bytes.length < PREAMBLE_BYTES ||
    textAt(0, MAGIC.length) !== MAGIC
  )
    throw new InputError(
      'this is not a layout checkpoint: expected the bytes that checkpoint() gave',
    );
  const words = new DataView(bytes.buffer, bytes.byteOffset + MAGIC.length);
  const version = words.getUint32(0, true);
  if (version !== VERSION)
    throw new InputError(
      `this checkpoint has version ${version}, and this isobit reads version ${VERSION}`,
    );
  const damaged = new InputError('this checkpoint is damaged or cut short');
  if (textAt(-DIGEST_BYTES) !== (await digest(bytes.subarray(0, -DIGEST_BYTES)))) throw damaged;

  let offset = PREAMBLE_BYTES + words.getUint32(4, true);
  const header = parseHeader(textAt(PREAMBLE_BYTES, offset));
  if (!header || header.nodeCount + header.edgeCount >= bytes.length) throw damaged;
  const { nodeCount, edgeCount, iteration, isWeighted, hasEdgeForce, settings, weighing } = header;
  const network = {
    nodeCount,
    sources: new Uint32Array(edgeCount),
    targets: new Uint32Array(edgeCount),
    weights: isWeighted ? new Float32Array(edgeCount) : undefined,
    sizes: new Float32Array(nodeCount),
    pinned: new Uint8Array(nodeCount),
  };
  const [bodies, motion, control] = [nodeCount, nodeCount, 1].map(
    (count) => new Float32Array(4 * count),
  );
  const state = { bodies, motion, control, order: new Uint32Array(nodeCount), iteration };
  for (const array of arraysOf({ network, state }))
    array.set(bytes.subarray(offset, (offset += array.length)));
  const isOrder = state.order.toSorted().every((node, place) => node === place);
  if (offset !== bytes.length - DIGEST_BYTES || !isOrder) throw damaged;
  checkEdges(network);
  checkSettings(settings);
  return { network, settings, weighing, state, hasEdgeForce };
}
