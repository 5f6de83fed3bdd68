/** Makes an ordinary kernel of one with textures, for the formats and sampler modes of a dispatch. */
import { validate } from '../analysis/validate.ts';
import { currentTrace } from '../builder/trace.ts';
import { Value } from '../builder/value.ts';
import { addReplaced, declareBuffer, derive, memoryOf } from '../legalise/derive.ts';
import { withUnwrittenAsInputs } from '../legalise/slots.ts';
import type { Block, Kernel } from '../nodes.ts';
import { foldIntegers } from '../passes/fold.ts';
import { tidy } from '../passes/simplify.ts';
import { lanesOf } from '../types.ts';
import { referencesOf, statementsIn } from '../walk.ts';
import { TEXTURE_FORMATS } from './formats.ts';
import {
  clampsUniform,
  sizeUniform,
  startsUniform,
  type Named,
  type SampledDeclaration,
} from './interface.ts';
import { expandCall, type SamplerTraits, type TextureTraits } from './sampling.ts';
import { wordsTypeOf } from './texels.ts';

export interface Traits {
  /** By name, for each sampled texture. */
  readonly textures: ReadonlyMap<string, TextureTraits>;
  readonly samplers: ReadonlyMap<string, SamplerTraits>;
}

/** By id. A value that is only swizzled has just the lanes that are picked. */
function lanesUsedIn(body: Block): Map<number, Set<number>> {
  const used = new Map<number, Set<number>>();
  for (const statement of statementsIn(body)) {
    const expression = statement.kind === 'let' ? statement.expression : undefined;
    const isSwizzle = expression?.kind === 'shuffle' && expression.args.length === 1;
    for (const { id, type } of referencesOf(statement)) {
      const lanes = isSwizzle ? expression.lanes : Array(lanesOf(type)).keys();
      used.set(id, new Set([...(used.get(id) ?? []), ...lanes]));
    }
  }
  return used;
}

export function specialise(source: Kernel, { textures, samplers }: Traits): Kernel {
  const { textures: declarations = [], ...host } = source.host ?? {};
  const used = lanesUsedIn(source.body);
  const expanded = derive({ ...source, host }, () => {
    const { uniforms } = currentTrace();
    for (const [name, { format, levels }] of textures) {
      declareBuffer(name, { access: 'input' }, wordsTypeOf(TEXTURE_FORMATS[format]));
      uniforms.push({ name: sizeUniform(name), type: 'u32x3' });
      for (let quad = 0; 4 * quad < levels; quad++)
        uniforms.push({ name: startsUniform(name, quad), type: 'u32x4' });
    }
    for (const [name, { clampsLevel }] of samplers)
      if (clampsLevel) uniforms.push({ name: clampsUniform(name), type: 'f32x2' });

    addReplaced(source.body, (statement) => {
      if (statement.kind !== 'let' || statement.expression.kind !== 'call') return undefined;
      const { routine, args } = statement.expression;
      const call = routine.texture;
      if (!call) return undefined;
      const operands = Object.fromEntries(
        routine.parameters.map(({ name }, k) => [name, new Value(args[k])]),
      );
      return expandCall(
        { call, operands, usedLanes: [...(used.get(statement.result.id) ?? [])].sort() },
        declarations.find(({ name }) => name === call.texture) as Named<SampledDeclaration>,
        textures.get(call.texture)!,
        samplers.get(call.sampler!),
      );
    });
  });
  validate(expanded);
  const kernel = withUnwrittenAsInputs(tidy(foldIntegers(expanded)));
  const mentioned = new Set(statementsIn(kernel.body).map(memoryOf));
  const isIdle = (name: string): boolean =>
    !mentioned.has(name) && declarations.some((each) => each.name === name);
  return { ...kernel, memories: kernel.memories.filter(({ name }) => !isIdle(name)) };
}
