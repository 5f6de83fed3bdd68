import { DeviceError } from '@isobit/ir';
import * as twgl from 'twgl.js';
import type { Gl } from './context.ts';

export type Program = Pick<twgl.ProgramInfo, 'program' | 'uniformSetters'>;
export type Uniforms = Record<string, number | ArrayLike<number> | WebGLTexture>;

/** Compiles each distinct program once. */
export class Programs {
  readonly #gl: Gl;
  readonly #started = new Map<string, { handle: WebGLProgram; wait: () => Program }>();
  readonly #vertexShaders = new Map<string, WebGLShader>();

  constructor(gl: Gl) {
    this.#gl = gl;
    // With it, a driver may link on several threads.
    gl.getExtension('KHR_parallel_shader_compile');
  }

  /** Gives a function that waits for the program. `what` names it if it fails to compile. */
  start(what: string, vertex: string, fragment: string): () => Program {
    const key = vertex + fragment;
    if (!this.#started.has(key)) this.#started.set(key, this.#link(what, vertex, fragment));
    return this.#started.get(key)!.wait;
  }

  use(program: Program, uniforms: Uniforms): void {
    this.#gl.useProgram(program.program);
    twgl.setUniforms(program.uniformSetters, uniforms);
  }

  releaseAll(): void {
    for (const { handle } of this.#started.values()) this.#gl.deleteProgram(handle);
    for (const shader of this.#vertexShaders.values()) this.#gl.deleteShader(shader);
    this.#started.clear();
    this.#vertexShaders.clear();
  }

  #link(
    what: string,
    vertex: string,
    fragment: string,
  ): { handle: WebGLProgram; wait: () => Program } {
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
    let program: Program | undefined;
    const check = (): Program => {
      if (gl.getProgramParameter(handle, gl.LINK_STATUS))
        return { program: handle, uniformSetters: twgl.createUniformSetters(gl, handle) };
      const log = gl.getShaderInfoLog(shaders[1]) || gl.getProgramInfoLog(handle) || '';
      throw new DeviceError(`WebGL2 could not compile ${what}: ${log.trim()}`);
    };
    return { handle, wait: () => (program ??= check()) };
  }

  #compile(kind: GLenum, source: string): WebGLShader {
    const shader = this.#gl.createShader(kind)!;
    this.#gl.shaderSource(shader, source);
    this.#gl.compileShader(shader);
    return shader;
  }
}
