import {
  checkOptionNames,
  formatNamed,
  InputError,
  isCube,
  u32,
  type FormatInfo,
  type TextureDimension,
  type TextureFormat,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import { classOf, type HostArray } from '../host-arrays.ts';
import type { WaitOptions } from '../job-controls.ts';
import type { Runner } from '../runner.ts';
import { copyBox, type Box, type Triple, type Words } from './boxes.ts';
import { channelsTypeOf, decoded, encoded } from './channels.ts';
import {
  DIMENSIONS,
  regionIn,
  sizeAt,
  viewProblem,
  volumeOf,
  wholeIn,
  type CheckedRegion,
  type Geometry,
  type TextureRegion,
} from './geometry.ts';
import {
  arrayFrom,
  checkLength,
  holderOf,
  isPixels,
  wordsFrom,
  type TexelArray,
  type TexelData,
  type TexelLayout,
} from './host-data.ts';

/** As in a `GPUTextureViewDescriptor`. By default a view takes all that is left. */
export interface TextureViewOptions {
  /** The texture's own, with or without `-srgb`. */
  readonly format?: TextureFormat;
  readonly dimension?: TextureDimension;
  readonly baseMipLevel?: number;
  readonly mipLevelCount?: number;
  readonly baseArrayLayer?: number;
  readonly arrayLayerCount?: number;
}

const REGION_OPTIONS = ['mipLevel', 'origin', 'size'];
const LAYOUT_OPTIONS = ['offset', 'bytesPerRow', 'rowsPerImage'];

export const withoutSrgb = (format: TextureFormat): string => format.replace('-srgb', '');

export function checkDimension(dimension: TextureDimension): void {
  if (!DIMENSIONS.includes(dimension))
    throw new InputError(`a dimension is one of ${DIMENSIONS.join(', ')}, not ${dimension}`);
}

/** Texels in device memory, or a view of some of them. */
export class DeviceTexture {
  readonly format: TextureFormat;
  readonly dimension: TextureDimension;
  readonly width: number;
  readonly height: number;
  /** A cube has six layers. */
  readonly depthOrArrayLayers: number;
  readonly mipLevelCount: number;
  /**
   * The memory of the whole texture: level after level, then layers, rows and texels, with no gaps.
   * A texel that is narrower than a word lies in the low bits of a word of its own.
   * `engine.swap(a.texels, b.texels)` makes two textures a ping-pong pair.
   */
  readonly texels: DeviceBuffer<'u32'>;
  /** @internal */
  readonly runner: Runner;
  /** @internal */
  readonly info: FormatInfo;
  /** @internal */
  readonly geometry: Geometry;

  /** @internal */
  constructor(runner: Runner, texels: Words, info: FormatInfo, geometry: Geometry) {
    this.runner = runner;
    this.texels = texels;
    this.info = info;
    this.geometry = geometry;
    this.format = info.name;
    this.dimension = geometry.dimension;
    [this.width, this.height, this.depthOrArrayLayers] = geometry.size;
    this.mipLevelCount = geometry.starts.length;
  }

  /** Some levels and layers, in the same memory. Disposing of either disposes of both. */
  view(options: TextureViewOptions = {}): DeviceTexture {
    checkOptionNames('view', options, [
      'format',
      'dimension',
      'baseMipLevel',
      'mipLevelCount',
      'baseArrayLayer',
      'arrayLayerCount',
    ]);
    const { geometry } = this;
    const info = formatNamed(options.format ?? this.format);
    if (withoutSrgb(info.name) !== withoutSrgb(this.format))
      throw new InputError(`a texture of ${this.format} cannot be seen as ${info.name}`);
    const level = wholeIn('baseMipLevel', options.baseMipLevel ?? 0, 0, this.mipLevelCount - 1);
    const levelsLeft = this.mipLevelCount - level;
    const levels = wholeIn('mipLevelCount', options.mipLevelCount ?? levelsLeft, 1, levelsLeft);

    const hasLayers = this.dimension !== '3d';
    const held = hasLayers ? this.depthOrArrayLayers : 1;
    const layer = wholeIn('baseArrayLayer', options.baseArrayLayer ?? 0, 0, held - 1);
    const usual = options.dimension === '2d' ? 1 : options.dimension === 'cube' ? 6 : held - layer;
    const layers = wholeIn('arrayLayerCount', options.arrayLayerCount ?? usual, 1, held - layer);
    const breaksCubes = isCube(this.dimension) && layers % 6 !== 0;
    const { dimension = breaksCubes ? '2d-array' : this.dimension } = options;
    checkDimension(dimension);

    const [width, height, depth] = sizeAt(geometry, level);
    const size = [width, height, hasLayers ? layers : depth] as const;
    const problem = viewProblem(dimension, { dimension: this.dimension, size });
    if (problem) throw new InputError(problem);
    const starts = geometry.starts.slice(level, level + levels).map((start, k) => {
      const [x, y] = sizeAt(geometry, level + k);
      return start + layer * x * y;
    });
    return new DeviceTexture(this.runner, this.texels, info, { dimension, size, starts });
  }

  /**
   * Replaces the texels of a level, or of a region of one, after the work queued so far. A
   * `Float32Array` lists the channels' values, and any other array the format's own bits.
   */
  write(data: TexelData, options: TextureRegion & TexelLayout = {}): void {
    checkOptionNames('write', options, [...REGION_OPTIONS, ...LAYOUT_OPTIONS]);
    const { runner, info } = this;
    if (runner.queue.isRecording)
      throw new InputError('a recorded program cannot write from the host');
    const own = isPixels(data) ? { size: [data.width, data.height] } : {};
    const rows = isPixels(data) && options.size ? { bytesPerRow: 4 * data.width } : {};
    const region = regionIn(this.geometry, { ...own, ...options });
    runner.scope(() =>
      this.place(uploaded(runner, data, info, region.size, { ...rows, ...options }), region),
    );
  }

  /** Waits for the work queued so far, and gives the bits of a level, or of a region of one. */
  async read(options: TextureRegion & WaitOptions = {}): Promise<TexelArray> {
    const words = await this.#fetch('read', options, (taken) => taken);
    return arrayFrom(words as Uint32Array, this.info);
  }

  /** The same texels as a kernel sees them, with a number for each of the format's channels. */
  readValues(options: TextureRegion & WaitOptions = {}): Promise<HostArray> {
    return this.#fetch('readValues', options, (taken) => decoded(this.runner, taken, this.info));
  }

  /** Returns the memory to the engine. Work that is already queued still completes. */
  dispose(): void {
    this.texels.dispose();
  }

  /** @internal */
  boxAt({ mipLevel, origin: [x, y, z] }: CheckedRegion): Box {
    const [width, height] = sizeAt(this.geometry, mipLevel);
    const { words } = this.info;
    return {
      words: this.texels,
      unitsInWord: 1,
      start: words * (this.geometry.starts[mipLevel] + (z * height + y) * width + x),
      row: words * width,
      image: words * width * height,
    };
  }

  /** @internal */
  copyBox(source: Box, target: Box, [width, height, depth]: Triple): void {
    const { words, bytes } = this.info;
    copyBox(this.runner, source, target, [width * words, height, depth], (8 * bytes) / words);
  }

  /**
   * Fills a region from texels that lie end to end.
   * @internal
   */
  place(words: Words, region: CheckedRegion): void {
    this.copyBox(this.#tightBox(words, region.size), this.boxAt(region), region.size);
  }

  /**
   * A new buffer with a region's texels end to end.
   * @internal
   */
  take(region: CheckedRegion): Words {
    const words = this.runner.scratch(u32, volumeOf(region.size) * this.info.words);
    this.copyBox(this.boxAt(region), this.#tightBox(words, region.size), region.size);
    return words;
  }

  #tightBox(words: Words, [width, height]: Triple): Box {
    const row = width * this.info.words;
    return { words, unitsInWord: 1, start: 0, row, image: row * height };
  }

  async #fetch(
    method: string,
    options: TextureRegion & WaitOptions,
    convert: (taken: Words) => DeviceBuffer,
  ): Promise<HostArray> {
    checkOptionNames(method, options, [...REGION_OPTIONS, 'signal']);
    const region = regionIn(this.geometry, options);
    const buffer = this.runner.scope(() => convert(this.take(region)));
    try {
      return await buffer.read({ signal: options.signal });
    } finally {
      buffer.dispose();
    }
  }
}

/** A new buffer with a box of the host's texels end to end. */
export function uploaded(
  runner: Runner,
  data: TexelData,
  format: FormatInfo,
  size: Triple,
  layout: TexelLayout,
): Words {
  const isValues =
    classOf(data) === 'Float32Array' &&
    format.scalar === 'f32' &&
    holderOf(format) !== Float32Array;
  if (!isValues) return runner.buffer(wordsFrom(data, format, size, layout)).as(u32);
  if (LAYOUT_OPTIONS.some((name) => name in layout))
    throw new InputError(`a layout counts bytes, so give those of ${format.name}, not floats`);
  const { buffer, byteOffset, length } = data as Float32Array;
  checkLength(`numbers for ${format.name}`, length, size, format.bits.length);
  const values = runner.buffer(new Uint32Array(buffer, byteOffset, length));
  return encoded(runner, values.as(channelsTypeOf(format)), format);
}
