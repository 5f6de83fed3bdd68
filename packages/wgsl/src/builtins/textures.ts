/** The built-in functions on textures. They sort out WGSL's overloads, and leave the rest to the builder. */
import {
  axesOf,
  isCube,
  isLayered,
  SampledTexture,
  SamplerHandle,
  StorageTexture,
  TEXTURE_FORMATS,
  type Index,
  type LookupOptions,
  type Named,
  type SampledDeclaration,
  type StorageDeclaration,
  type TextureDeclaration,
  type Value,
} from '@isobit/ir';
import { complain } from '../errors.ts';
import { concrete, datumOf, expect, integerIn, lanesIn, type Datum } from '../language/datum.ts';
import { refuseOperands } from '../language/operators.ts';
import { lanesType, nameOf, type HandleType } from '../language/types.ts';
import type { SharedBuiltin } from './shared.ts';
import type { Float, Word } from './table.ts';

type Handle = SampledTexture | StorageTexture | SamplerHandle;

/** Declares a texture or sampler in the kernel, and gives the value that stands for it. */
export function handleFor(name: string, type: HandleType): Datum {
  const Kind = { sampled: SampledTexture, storage: StorageTexture, sampler: SamplerHandle }[
    type.declaration.kind
  ] as new (declaration: Named<TextureDeclaration>) => Handle;
  return { type, constant: false, handle: new Kind({ name, ...type.declaration }) } as Datum;
}

const handleIn = (datum: Datum | undefined): Handle | undefined =>
  (datum as { handle?: Handle } | undefined)?.handle;

/** A call's arguments, which are taken in order. Its texture is taken first, wherever it stands. */
class Call {
  readonly declaration: SampledDeclaration | StorageDeclaration;
  readonly isDepth: boolean;
  readonly isExternal: boolean;
  readonly #name: string;
  readonly #args: readonly Datum[];
  readonly #rest: Datum[];
  readonly #texture: Handle;

  constructor(name: string, args: readonly Datum[]) {
    this.#name = name;
    this.#args = args;
    const position = name === 'textureGather' && !handleIn(args[0]) ? 1 : 0;
    const texture = handleIn(args[position]);
    if (!texture || texture instanceof SamplerHandle) refuseOperands(name, args);
    this.#texture = texture;
    this.#rest = args.toSpliced(position, 1);
    this.declaration = texture.declaration;
    this.isDepth = this.declaration.kind === 'sampled' && this.declaration.sampleType === 'depth';
    this.isExternal = nameOf(args[position].type) === 'texture_external';
  }

  get hasMore(): boolean {
    return this.#rest.length > 0;
  }

  require(condition: unknown): void {
    if (!condition) refuseOperands(this.#name, this.#args);
  }

  sampled(): SampledTexture<'2d', 'f32'> {
    this.require(this.#texture instanceof SampledTexture);
    return this.#texture as never;
  }

  storage(): StorageTexture<'2d', 'f32'> {
    this.require(this.#texture instanceof StorageTexture);
    return this.#texture as never;
  }

  next(): Datum {
    this.require(this.hasMore);
    return this.#rest.shift()!;
  }

  sampler(isComparison: boolean): SamplerHandle {
    const handle = handleIn(this.next());
    this.require(
      handle instanceof SamplerHandle && handle.declaration.isComparison === isComparison,
    );
    return handle as SamplerHandle;
  }

  integers(lanes = 1): Word {
    const { type, value } = concrete(this.next());
    this.require(type.kind === 'lanes' && type.lanes === lanes && /^[iu]32$/.test(type.scalar));
    return value as Word;
  }

  floats(lanes = 1): Float {
    return expect(this.next(), lanesType('f32', lanes)).value as Float;
  }

  position(): Word {
    this.require(!isCube(this.declaration.dimension));
    return this.integers(axesOf(this.declaration.dimension));
  }

  place(): Float {
    const { dimension } = this.declaration;
    return this.floats(isCube(dimension) ? 3 : axesOf(dimension));
  }

  layer(): Index | undefined {
    return isLayered(this.declaration.dimension) ? this.integers() : undefined;
  }

  offset(): LookupOptions['offset'] {
    if (!this.hasMore) return undefined;
    const { dimension } = this.declaration;
    this.require(!isCube(dimension) && dimension !== '1d');
    const offset = expect(this.next(), lanesType('i32', axesOf(dimension)));
    return offset.constant ? lanesIn(offset).map(Number) : complain('an offset must be a constant');
  }

  /** A depth texture gives a scalar. */
  texel(channels: Value): Value {
    return this.isDepth ? channels.x : channels;
  }
}

function onTexture(build: (call: Call) => Value | void, takesExternal = false): SharedBuiltin {
  return (name, args) => {
    const call = new Call(name, args);
    call.require(takesExternal || !call.isExternal);
    const value = build(call);
    call.require(!call.hasMore);
    return value ? datumOf(value) : undefined;
  };
}

function comparing(method: 'sampleCompare' | 'gatherCompare'): SharedBuiltin {
  return onTexture((call) => {
    call.require(call.isDepth);
    const [sampler, place, layer] = [call.sampler(true), call.place(), call.layer()];
    return call.sampled()[method](sampler, place, call.floats(), { layer, offset: call.offset() });
  });
}

const needsFragments: SharedBuiltin = (name) =>
  complain(
    `${name} is for fragment shaders: use textureSample${/Compare/.test(name) ? 'Compare' : ''}Level`,
  );

export function textureBuiltins(): Record<string, SharedBuiltin> {
  return {
    textureDimensions: onTexture((call) => {
      if (call.declaration.kind === 'storage') return call.storage().size();
      return call.sampled().size(call.hasMore && !call.isExternal ? call.integers() : 0);
    }, true),
    textureNumLevels: onTexture((call) => call.sampled().levels),
    textureNumLayers: onTexture((call) => {
      call.require(isLayered(call.declaration.dimension));
      return (call.declaration.kind === 'storage' ? call.storage() : call.sampled()).layers;
    }),
    textureLoad: onTexture((call) => {
      const [position, layer] = [call.position(), call.layer()];
      if (call.declaration.kind === 'storage') return call.storage().load(position, { layer });
      const level = call.isExternal ? 0 : call.integers();
      return call.texel(call.sampled().load(position, { layer, level }));
    }, true),
    textureStore: onTexture((call) => {
      const [texture, position, layer] = [call.storage(), call.position(), call.layer()];
      const { scalar } = TEXTURE_FORMATS[texture.declaration.format];
      texture.store(position, expect(call.next(), lanesType(scalar, 4)).value as never, { layer });
    }),
    textureSampleLevel: onTexture((call) => {
      const [sampler, place, layer] = [call.sampler(false), call.place(), call.layer()];
      const level = call.isDepth ? call.integers().to('f32') : call.floats();
      return call.texel(
        call.sampled().sample(sampler, place, { layer, level, offset: call.offset() }),
      );
    }),
    textureSampleGrad: onTexture((call) => {
      call.require(!call.isDepth && call.declaration.dimension !== '1d');
      const [sampler, place, layer] = [call.sampler(false), call.place(), call.layer()];
      const gradients = [call.place(), call.place()] as const;
      return call.sampled().sample(sampler, place, { layer, gradients, offset: call.offset() });
    }),
    textureSampleBaseClampToEdge: onTexture((call) => {
      call.require(!call.isDepth && call.declaration.dimension === '2d');
      return call.sampled().sampleClamped(call.sampler(false), call.place());
    }, true),
    textureGather: onTexture((call) => {
      const component = call.isDepth ? 0 : integerIn(call.next(), 'the component');
      const [sampler, place, layer] = [call.sampler(false), call.place(), call.layer()];
      return call.sampled().gather(sampler, place, { component, layer, offset: call.offset() });
    }),
    textureSampleCompareLevel: comparing('sampleCompare'),
    textureGatherCompare: comparing('gatherCompare'),
    textureSample: needsFragments,
    textureSampleBias: needsFragments,
    textureSampleCompare: needsFragments,
  };
}
