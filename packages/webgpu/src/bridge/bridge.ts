import {
  LimitError,
  type Bridge,
  type Direction,
  type Elements,
  type ExchangeCommand,
  type TextureShape,
} from '@isobit/ir';
import type { Shared } from '../runtime/device.ts';
import * as flags from '../runtime/flags.ts';
import { piecesOf, type Pages, type Piece } from '../runtime/memory.ts';
import { checkBuffer, checkTexture, FORMAT_ENDINGS } from './checks.ts';
import { exportShader, IMPORT_WORKGROUP, importShader } from './shaders.ts';

const LABEL = 'isobit exchange';

const exchange = (run: (encoder: GPUCommandEncoder) => void): ExchangeCommand => ({
  kind: 'exchange',
  run,
});
const piecesIn = ({ allocation, length, lanes }: Elements): Piece[] => [
  ...piecesOf(allocation, 0, length * lanes),
];
const bindingOf = ({ buffer, words }: Piece): GPUBufferBinding => ({ buffer, size: 4 * words });

export class WebGpuBridge implements Bridge<GPUBuffer, GPUTexture> {
  readonly textureSide: number;
  readonly bufferBytes: number;
  readonly checkBuffer = checkBuffer;
  readonly checkTexture = checkTexture;
  readonly #shared: Shared;
  readonly #pipelines = new Map<string, GPUComputePipeline | GPURenderPipeline>();

  constructor(shared: object) {
    this.#shared = shared as Shared;
    this.textureSide = this.#shared.gpu.limits.maxTextureDimension2D;
    this.bufferBytes = this.#shared.gpu.limits.maxBufferSize;
  }

  createBuffer(size: number): GPUBuffer {
    const copied = flags.COPY_SRC | flags.COPY_DST;
    const bound = flags.VERTEX | flags.INDEX | flags.UNIFORM | flags.STORAGE | flags.INDIRECT;
    return this.#now((gpu) => gpu.createBuffer({ label: LABEL, size, usage: copied | bound }));
  }

  createTexture({ width, height, scalar, channels }: TextureShape): GPUTexture {
    const format = `${'rgba'.slice(0, channels)}32${FORMAT_ENDINGS[scalar]}` as GPUTextureFormat;
    const copied = flags.TEXTURE_COPY_SRC | flags.TEXTURE_COPY_DST;
    const usage = copied | flags.TEXTURE_BINDING | flags.RENDER_ATTACHMENT;
    return this.#now((gpu) =>
      gpu.createTexture({ label: LABEL, size: [width, height], format, usage }),
    );
  }

  copyBuffer(
    direction: Direction,
    theirs: GPUBuffer,
    byteOffset: number,
    elements: Elements,
  ): ExchangeCommand {
    const pieces = this.#now(() => piecesIn(elements));
    return exchange((encoder) => {
      for (const { buffer, words, done } of pieces) {
        const at = byteOffset + 4 * done;
        if (direction === 'import') encoder.copyBufferToBuffer(theirs, at, buffer, 0, 4 * words);
        else encoder.copyBufferToBuffer(buffer, 0, theirs, at, 4 * words);
      }
    });
  }

  copyTexture(
    direction: Direction,
    texture: GPUTexture,
    shape: TextureShape,
    elements: Elements,
  ): ExchangeCommand {
    return this.#now(() =>
      direction === 'import'
        ? this.#fromTexture(texture, shape, elements)
        : this.#toTexture(texture, shape, elements),
    );
  }

  #fromTexture(texture: GPUTexture, { scalar }: TextureShape, elements: Elements): ExchangeCommand {
    const { gpu } = this.#shared;
    const view = texture.createView();
    const dispatches = piecesIn(elements).map((piece) => {
      const pipeline = this.#pipeline(
        importShader(scalar, elements.lanes, piece.done),
        '',
        (module) =>
          gpu.createComputePipeline({ label: LABEL, layout: 'auto', compute: { module } }),
      );
      const groups = Math.ceil(piece.words / IMPORT_WORKGROUP);
      const rows = Math.ceil(groups / gpu.limits.maxComputeWorkgroupsPerDimension);
      const group = this.#bind(pipeline, [view, bindingOf(piece)]);
      return { pipeline, group, columns: Math.ceil(groups / rows), rows };
    });
    return exchange((encoder) => {
      const pass = encoder.beginComputePass();
      for (const { pipeline, group, columns, rows } of dispatches) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        pass.dispatchWorkgroups(columns, rows);
      }
      pass.end();
    });
  }

  /** A draw, unlike a copy, converts to the texture's format and takes rows of any length. */
  #toTexture(texture: GPUTexture, shape: TextureShape, elements: Elements): ExchangeCommand {
    const { gpu } = this.#shared;
    const { format } = texture;
    const { pageWords } = elements.allocation as Pages;
    const pieces = piecesIn(elements);
    const most =
      gpu.limits.maxStorageBuffersInFragmentStage ?? gpu.limits.maxStorageBuffersPerShaderStage;
    if (pieces.length > most) {
      throw new LimitError(
        `a texture cannot be drawn from ${4 * elements.length * elements.lanes} bytes: the device's limit is ${most} bindings of ${4 * pageWords}`,
      );
    }
    const code = exportShader(shape.scalar, elements.lanes, pieces.length, pageWords);
    const pipeline = this.#pipeline(code, format, (module) =>
      gpu.createRenderPipeline({
        label: LABEL,
        layout: 'auto',
        vertex: { module },
        fragment: { module, targets: [{ format }] },
      }),
    );
    const group = this.#bind(pipeline, pieces.map(bindingOf));
    const view = texture.createView({ mipLevelCount: 1 });
    return exchange((encoder) => {
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view, loadOp: 'load', storeOp: 'store' }],
      });
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.draw(3, 1, 0, shape.width);
      pass.end();
    });
  }

  #pipeline<P extends GPUComputePipeline | GPURenderPipeline>(
    code: string,
    format: string,
    create: (module: GPUShaderModule) => P,
  ): P {
    const key = format + code;
    if (!this.#pipelines.has(key))
      this.#pipelines.set(key, create(this.#shared.gpu.createShaderModule({ label: LABEL, code })));
    return this.#pipelines.get(key) as P;
  }

  #bind(pipeline: GPUPipelineBase, resources: readonly GPUBindingResource[]): GPUBindGroup {
    return this.#shared.gpu.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
  }

  #now<T>(calls: (gpu: GPUDevice) => T): T {
    const { gpu, watch } = this.#shared;
    if (watch.loss) throw watch.loss;
    return watch.run(() => calls(gpu));
  }
}
