/**
 * As much of WebGL2 as the back end uses, over native OpenGL ES. It lets a machine with no browser
 * run the very same passes, with the GLSL going to the driver as written and not through ANGLE.
 */
import type { Device, DeviceOptions } from '@isobit/ir';
import { createWebGl2Device } from '@isobit/webgl2';
import koffi from 'koffi';
import * as constants from 'webgl-constants';
import { native, openContext, type Native } from './native.ts';

type Methods = Record<string, (...args: never[]) => unknown>;

/** The calls whose arguments pass straight through. See `native` for the letters. */
const DIRECT = `activeTexture:vu attachShader:vuu bindBuffer:vuu bindFramebuffer:vuu bindSampler:vuu
  bindTexture:vuu bindVertexArray:vu checkFramebufferStatus:uu colorMask:vuuuu compileShader:vu deleteProgram:vu
  deleteShader:vu deleteSync:vp depthFunc:vu depthMask:vu detachShader:vuu disable:vu
  drawArrays:vuii enable:vu fenceSync:puu flush:v framebufferTexture2D:vuuuui framebufferTextureLayer:vuuuii getError:u
  linkProgram:vu readPixels:viiiiuuz scissor:viiii texImage3D:vuiiiiiiuup texParameteri:vuui
  texStorage2D:vuiuii texStorage3D:vuiuiii uniform1f:vif uniform1i:vii uniform1ui:viu useProgram:vu
  viewport:viiii`;

const GL = Object.fromEntries(
  Object.entries(constants).map(([name, value]) => [name.slice(3), value]),
) as Record<string, number>;
const MAP_READ_BIT = 1;
const LONGEST_TEXT = 1 << 16;

/** WebGL has objects where OpenGL has numbers, and twgl tells them apart by their tags. */
class Handle {
  readonly id: number;
  readonly #kind: string;

  constructor(kind: string, id: number) {
    this.id = id;
    this.#kind = kind;
  }

  get [Symbol.toStringTag](): string {
    return `WebGL${this.#kind}`;
  }
}

function bind(name: string, signature: string): Native {
  const call = native(`gl${name[0].toUpperCase()}${name.slice(1)}`, signature);
  const unwrap = (arg: unknown, position: number): unknown => {
    if (arg instanceof Handle) return arg.id;
    return 'ui'.includes(signature[position + 1]) ? Number(arg) : arg;
  };
  return (...args) => call(...args.map(unwrap));
}

function integersFrom(fill: (into: Int32Array) => unknown): Int32Array {
  const integers = new Int32Array(4);
  fill(integers);
  return integers;
}

function textFrom(fill: (size: number, into: Buffer) => unknown): string {
  const bytes = Buffer.alloc(LONGEST_TEXT);
  fill(bytes.length, bytes);
  return bytes.toString('utf8', 0, bytes.indexOf(0));
}

function objectMethods(kind: string): Methods {
  const [generate, remove] = [bind(`gen${kind}s`, 'vip'), bind(`delete${kind}s`, 'vip')];
  return {
    [`create${kind}`]: () => new Handle(kind, integersFrom((into) => generate(1, into))[0]),
    [`delete${kind}`]: ({ id }: Handle) => remove(1, Int32Array.of(id)),
  };
}

function compilerMethods(kind: 'Shader' | 'Program'): Methods {
  const create = bind(`create${kind}`, kind === 'Shader' ? 'uu' : 'u');
  const [parameter, log] = [bind(`get${kind}iv`, 'vuup'), bind(`get${kind}InfoLog`, 'vuipp')];
  return {
    [`create${kind}`]: (...args: number[]) => new Handle(kind, create(...args)),
    [`get${kind}Parameter`]: (handle: Handle, name: number) =>
      integersFrom((into) => parameter(handle, name, into))[0],
    [`get${kind}InfoLog`]: (handle: Handle) =>
      textFrom((size, into) => log(handle, size, null, into)),
  };
}

function describer(method: 'getActiveUniform' | 'getActiveAttrib'): Methods[string] {
  const describe = bind(method, 'vuuipppp');
  return (program: Handle, index: number) => {
    const [size, type] = [new Int32Array(1), new Int32Array(1)];
    const name = textFrom((room, into) => describe(program, index, room, null, size, type, into));
    return { name, size: size[0], type: type[0] };
  };
}

function uniformMethods(): Methods {
  const locate = bind('getUniformLocation', 'ius');
  const survey = bind('getActiveUniformsiv', 'vuipup');
  const methods: Methods = {
    getActiveUniform: describer('getActiveUniform'),
    getActiveAttrib: describer('getActiveAttrib'),
    getActiveUniforms(program: Handle, indices: number[], name: number) {
      const values = new Int32Array(indices.length);
      survey(program, indices.length, Uint32Array.from(indices), name, values);
      return [...values];
    },
    getUniformLocation: (program: Handle, name: string) =>
      new Handle('UniformLocation', locate(program, name)),
  };
  for (const [letters, Typed] of Object.entries({
    f: Float32Array,
    i: Int32Array,
    ui: Uint32Array,
  })) {
    for (const lanes of [1, 2, 3, 4]) {
      const set = bind(`uniform${lanes}${letters}v`, 'viip');
      methods[`uniform${lanes}${letters}v`] = (location: Handle, values: number[]) =>
        set(location, values.length / lanes, new Typed(values));
    }
  }
  return methods;
}

function queryMethods(destroy: () => void): Methods {
  const [integers, text] = [bind('getIntegerv', 'vup'), bind('getString', 'su')];
  const [sync, attached] = [bind('getSynciv', 'vpuipp'), bind('getAttachedShaders', 'vuipp')];
  return {
    isContextLost: () => false,
    getExtension: (name: string) =>
      name === 'WEBGL_lose_context' ? { loseContext: destroy } : null,
    getParameter(name: number) {
      if (name === GL.RENDERER) return `${text(name)}, ${text(GL.VERSION)}, through EGL`;
      const values = integersFrom((into) => integers(name, into));
      return name === GL.MAX_VIEWPORT_DIMS ? values.subarray(0, 2) : values[0];
    },
    getSyncParameter: (fence: unknown, name: number) =>
      integersFrom((into) => sync(fence, name, 1, null, into))[0],
    getAttachedShaders: (program: Handle) =>
      [...integersFrom((into) => attached(program, 2, null, into))]
        .filter(Boolean)
        .map((id) => new Handle('Shader', id)),
  };
}

function dataMethods(): Methods {
  const [source, reserve] = [bind('shaderSource', 'vuiSp'), bind('bufferData', 'vuzpu')];
  const [map, unmap] = [bind('mapBufferRange', 'puzzu'), bind('unmapBuffer', 'uu')];
  const [upload, store] = [bind('texSubImage3D', 'vuiiiiiiiuup'), bind('pixelStorei', 'vui')];
  const [clearWords, clearFloats] = [bind('clearBufferuiv', 'vuip'), bind('clearBufferfv', 'vuip')];
  const uploadFlat = bind('texSubImage2D', 'vuiiiiiuup');
  const drawBuffers = bind('drawBuffers', 'vip');
  return {
    depthRange: bind('depthRangef', 'vff'),
    shaderSource: (shader: Handle, code: string) => source(shader, 1, [code], null),
    bufferData: (target: number, bytes: number, usage: number) =>
      reserve(target, bytes, null, usage),
    drawBuffers: (targets: number[]) => drawBuffers(targets.length, Uint32Array.from(targets)),
    clearBufferuiv: (kind: number, slot: number, to: number[]) =>
      clearWords(kind, slot, Uint32Array.from(to)),
    clearBufferfv: (kind: number, slot: number, to: number[]) =>
      clearFloats(kind, slot, Float32Array.from(to)),
    // WebGL's own settings are about images from the page.
    pixelStorei: (name: number, value: number) =>
      name >= GL.UNPACK_FLIP_Y_WEBGL || store(name, value),
    texSubImage3D: (...args: [...number[], Uint32Array, number]) =>
      upload(...args.slice(0, -2), (args.at(-2) as Uint32Array).subarray(args.at(-1) as number)),
    texSubImage2D: (...args: [...number[], Uint32Array, number]) =>
      uploadFlat(
        ...args.slice(0, -2),
        (args.at(-2) as Uint32Array).subarray(args.at(-1) as number),
      ),
    getBufferSubData(target: number, offset: number, into: Uint32Array) {
      into.set(
        new Uint32Array(
          koffi.view(map(target, offset, into.byteLength, MAP_READ_BIT), into.byteLength),
        ),
      );
      unmap(target);
    },
  };
}

function createContext(): object {
  const destroy = openContext();
  const direct = DIRECT.split(/\s+/).map((entry) => entry.split(':'));
  return Object.assign(
    { ...GL, canvas: new EventTarget() },
    Object.fromEntries(direct.map(([name, signature]) => [name, bind(name, signature)])),
    ...['Buffer', 'Framebuffer', 'Texture', 'VertexArray'].map(objectMethods),
    compilerMethods('Shader'),
    compilerMethods('Program'),
    uniformMethods(),
    queryMethods(destroy),
    dataMethods(),
  );
}

/** A process can have one such device at a time, since a context is current for its thread. */
export function createEglDevice(options: DeviceOptions): Promise<Device> {
  Object.assign(globalThis, {
    WebGLTexture: Handle,
    WebGLShader: Handle,
    OffscreenCanvas: class {
      getContext = createContext;
    },
  });
  return createWebGl2Device(options);
}
