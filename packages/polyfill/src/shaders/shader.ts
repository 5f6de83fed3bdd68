import { legalised, withNarrowTypes } from '@isobit/engine';
import type { TypedKernel } from '@isobit/ir';
import { readWgsl, WgslError, WgslModule, type WgslBinding } from '@isobit/wgsl';

export type Overrides = Readonly<Record<string, number>>;

export type ShaderKernel = TypedKernel & { readonly bindings: readonly WgslBinding[] };

/** The largest workgroup that any device of ours offers. */
export const MOST_INVOCATIONS = 1024;

const read = /* @__PURE__ */ legalised(/* @__PURE__ */ withNarrowTypes(readWgsl));

/** The text of a shader, and the kernels that have been made of it. */
export class Shader {
  readonly reflection: WgslModule;
  readonly #code: string;
  readonly #file: string;
  readonly #kernels = new Map<string, ShaderKernel>();

  /** Throws a `WgslError` for what makes a shader invalid whatever its overrides are. */
  constructor(code: string, file: string) {
    this.reflection = new WgslModule(code, file);
    this.#code = code;
    this.#file = file;
    for (const entry of this.reflection.entries) this.#check(entry);
  }

  /** With `bindsUniforms`, its uniforms are buffers, for when the host does not know their values. */
  kernel(entry: string, overrides: Overrides, bindsUniforms = false): ShaderKernel {
    const key = JSON.stringify([entry, overrides, bindsUniforms], (_, value) =>
      Object.is(value, -0) ? '-0' : value,
    );
    if (!this.#kernels.has(key)) {
      const kernel = read(this.#code, { entry, overrides, bindsUniforms, file: this.#file });
      // WebGPU's buffers are plain bytes, so the engine has no layouts to compare.
      const buffers = kernel.host!.buffers!.map((each) => ({
        ...each,
        mixed: true,
        shape: undefined,
      }));
      this.#kernels.set(key, { ...kernel, host: { ...kernel.host, buffers } });
    }
    return this.#kernels.get(key)!;
  }

  /** A mistake that stays the same as the overrides change is the shader's own. Others wait for a pipeline. */
  #check(entry: string): void {
    const used = this.reflection.overridesOf(entry);
    const errorWith = (
      names: readonly { name: string }[],
      value: number,
    ): WgslError | undefined => {
      const overrides = Object.fromEntries(names.map(({ name }) => [name, value]));
      try {
        const { workgroup } = this.reflection.interfaceOf(entry, overrides);
        if (workgroup.reduce((a, b) => a * b, 1) <= MOST_INVOCATIONS) this.kernel(entry, overrides);
        return undefined;
      } catch (error) {
        if (!(error instanceof WgslError)) throw error;
        return error.isOverLimit ? undefined : error;
      }
    };
    const error = errorWith(
      used.filter(({ hasDefault }) => !hasDefault),
      1,
    );
    if (!error) return;
    const values = used.length > 0 ? [0, 2, 8] : [];
    if (values.every((value) => errorWith(used, value))) {
      if (used.length === 0 || errorWith(used, 2)!.message === error.message) throw error;
    }
  }
}

/** Programs often make a module of the same text again, which then needs no compiling. */
const shaders = new Map<string, WeakRef<Shader>>();
const forgotten = /* @__PURE__ */ new FinalizationRegistry((key: string) => {
  if (!shaders.get(key)?.deref()) shaders.delete(key);
});

export function shaderOf(code: string, label: string): Shader {
  // The name goes into messages and may reach a shader's comments.
  const file = label.replace(/[^\w .-]+/g, '_') || 'shader';
  const key = `${file}\n${code}`;
  let shader = shaders.get(key)?.deref();
  if (shader) return shader;
  shader = new Shader(code, file);
  shaders.set(key, new WeakRef(shader));
  forgotten.register(shader, key);
  return shader;
}
