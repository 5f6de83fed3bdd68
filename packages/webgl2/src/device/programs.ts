import { DeviceError } from '@isobit/ir';
import * as twgl from 'twgl.js';
import { withLayers } from '../glsl/library.ts';
import type { Gl } from './context.ts';
import type { Texture } from './textures.ts';

export type Linked = Pick<twgl.ProgramInfo, 'program' | 'uniformSetters'>;
/** Waits for the program to link. Its textures are 2D, but for those that are named as `layered`. */
export type Program = (layered?: readonly string[]) => Linked;
export type Uniforms = Record<string, number | ArrayLike<number> | Texture | WebGLTexture>;

/** Compiles each distinct program once. */
export class Programs {
  readonly #gl: Gl;
  readonly #started = new Map<string, { handle: WebGLProgram; wait: Program }>();
  readonly #vertexShaders = new Map<string, WebGLShader>();

  constructor(gl: Gl) {
    this.#gl = gl;
    // With it, a driver may link on several threads.
    gl.getExtension('KHR_parallel_shader_compile');
  }

  /** Sets the driver to work on a program. `what` names it if it fails to compile. */
  start(what: string, vertex: string, fragment: string): Program {
    const key = vertex + fragment;
    if (!this.#started.has(key)) this.#started.set(key, this.#link(what, vertex, fragment));
    return this.#started.get(key)!.wait;
  }

  use(program: Program, uniforms: Uniforms): void {
    const named = Object.entries(uniforms) as [string, Texture][];
    const linked = program(named.flatMap(([name, value]) => (value.isLayered ? name : [])));
    this.#gl.useProgram(linked.program);
    for (const [name, value] of named) linked.uniformSetters[name]?.(value.handle ?? value);
  }

  releaseAll(): void {
    for (const { handle } of this.#started.values()) this.#gl.deleteProgram(handle);
    for (const shader of this.#vertexShaders.values()) this.#gl.deleteShader(shader);
    this.#started.clear();
    this.#vertexShaders.clear();
  }

  #link(what: string, vertex: string, fragment: string): { handle: WebGLProgram; wait: Program } {
    const gl = this.#gl;
    if (!this.#vertexShaders.has(vertex)) {
      this.#vertexShaders.set(vertex, this.#compile(gl.VERTEX_SHADER, vertex));
    }
    const shaders = [this.#vertexShaders.get(vertex)!, this.#compile(gl.FRAGMENT_SHADER, fragment)];
    const handle = gl.createProgram();
    for (const shader of shaders) gl.attachShader(handle, shader);
    gl.linkProgram(handle);
    // It lives on while it is attached.
    gl.deleteShader(shaders[1]);
    let linked: Linked | undefined;
    const check = (): Linked => {
      if (gl.getProgramParameter(handle, gl.LINK_STATUS))
        return { program: handle, uniformSetters: twgl.createUniformSetters(gl, handle) };
      const log = gl.getShaderInfoLog(shaders[1]) || gl.getProgramInfoLog(handle) || '';
      throw new DeviceError(`WebGL2 could not compile ${what}: ${log.trim()}`);
    };
    const wait: Program = (layered = []) =>
      layered.length > 0
        ? this.start(what, withLayers(vertex, layered), withLayers(fragment, layered))()
        : (linked ??= check());
    return { handle, wait };
  }

  #compile(kind: GLenum, source: string): WebGLShader {
    const shader = this.#gl.createShader(kind)!;
    this.#gl.shaderSource(shader, source);
    this.#gl.compileShader(shader);
    return shader;
  }
}
