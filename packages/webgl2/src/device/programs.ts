import { DeviceError } from '@isobit/ir';
import * as twgl from 'twgl.js';
import type { Gl } from './context.ts';

export type Program = twgl.ProgramInfo;
export type Uniforms = Record<string, number | ArrayLike<number> | WebGLTexture>;

/** Compiles each distinct program once. */
export class Programs {
  readonly #gl: Gl;
  readonly #linked = new Map<string, Program>();
  readonly #vertexShaders = new Map<string, WebGLShader>();

  constructor(gl: Gl) {
    this.#gl = gl;
  }

  /** `what` names the program if it fails to compile. */
  get(what: string, vertex: string, fragment: string): Program {
    const key = vertex + fragment;
    if (!this.#linked.has(key)) this.#linked.set(key, this.#link(what, vertex, fragment));
    return this.#linked.get(key)!;
  }

  use(program: Program, uniforms: Uniforms): void {
    this.#gl.useProgram(program.program);
    twgl.setUniforms(program, uniforms);
  }

  releaseAll(): void {
    for (const { program } of this.#linked.values()) this.#gl.deleteProgram(program);
    for (const shader of this.#vertexShaders.values()) this.#gl.deleteShader(shader);
    this.#linked.clear();
    this.#vertexShaders.clear();
  }

  #link(what: string, vertex: string, fragment: string): Program {
    const gl = this.#gl;
    if (!this.#vertexShaders.has(vertex)) {
      this.#vertexShaders.set(vertex, this.#compile(gl.VERTEX_SHADER, vertex));
    }
    const shaders = [this.#vertexShaders.get(vertex)!, this.#compile(gl.FRAGMENT_SHADER, fragment)];
    let report = '';
    const program = twgl.createProgram(gl, shaders, { errorCallback: (text) => (report = text) });
    // twgl's report lists the whole source, by numbered lines.
    const log = program
      ? ''
      : gl.getShaderInfoLog(shaders[1]) || report.replace(/^\d+: .*\n/gm, '');
    gl.deleteShader(shaders[1]);
    if (!program) throw new DeviceError(`WebGL2 could not compile ${what}: ${log.trim()}`);
    return twgl.createProgramInfoFromProgram(gl, program);
  }

  #compile(kind: GLenum, source: string): WebGLShader {
    const shader = this.#gl.createShader(kind)!;
    this.#gl.shaderSource(shader, source);
    this.#gl.compileShader(shader);
    return shader;
  }
}
