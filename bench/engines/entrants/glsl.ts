/** WebGL2 with no library: four floats to a texel, in textures that fit them exactly and are reused. */
import { SOFTENING, type Entrant, type Session } from '../entrant.ts';

interface Sheet {
  readonly texture: WebGLTexture;
  readonly framebuffer: WebGLFramebuffer;
  readonly width: number;
  readonly height: number;
}

const VERTEX = `#version 300 es
void main() {
  gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}`;

const fragment = (body: string): string => `#version 300 es
precision highp float;
precision highp int;
uniform highp sampler2D x, y;
out vec4 result;
void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  ${body}
}`;

const MAP = fragment(`vec4 difference = texelFetch(x, at, 0) - texelFetch(y, at, 0);
  result = difference * difference;`);

/** Adds up a block of texels, unrolled. */
const sumOfBlock = (width: number, height: number): string => {
  const fetches = Array.from(
    { length: width * height },
    (_, k) => `texelFetch(x, at + ivec2(${k % width}, ${Math.floor(k / width)}), 0)`,
  );
  return fragment(`at *= ivec2(${width}, ${height});
  result = vec4(dot(${fetches.join(' + ')}, vec4(1.0)), 0.0, 0.0, 0.0);`);
};

const nBody = ({ width, height }: Sheet): string =>
  fragment(`vec3 own = texelFetch(x, at, 0).xyz;
  vec3 total = vec3(0.0);
  for (int row = 0; row < ${height}; row++) {
    for (int column = 0; column < ${width}; column++) {
      vec4 other = texelFetch(x, ivec2(column, row), 0);
      vec3 apart = other.xyz - own;
      float inverse = inversesqrt(dot(apart, apart) + ${SOFTENING});
      total += apart * (other.w * inverse * inverse * inverse);
    }
  }
  result = vec4(total, 0.0);`);

function link(gl: WebGL2RenderingContext, source: string): WebGLProgram {
  const program = gl.createProgram();
  for (const text of [VERTEX, source]) {
    const shader = gl.createShader(text === VERTEX ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER)!;
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.uniform1i(gl.getUniformLocation(program, 'y'), 1);
  return program;
}

function sessionOf(gl: WebGL2RenderingContext): Session<Sheet> {
  gl.getExtension('EXT_color_buffer_float');
  const programs = new Map<string, WebGLProgram>();
  const idle: Sheet[] = [];

  function take(width: number, height: number): Sheet {
    const position = idle.findLastIndex((each) => each.width === width && each.height === height);
    if (position >= 0) return idle.splice(position, 1)[0];
    const [texture, framebuffer] = [gl.createTexture(), gl.createFramebuffer()];
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32F, width, height);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    return { texture, framebuffer, width, height };
  }

  function draw(source: string, width: number, height: number, inputs: Sheet[]): Sheet {
    const out = take(width, height);
    if (!programs.has(source)) programs.set(source, link(gl, source));
    gl.useProgram(programs.get(source)!);
    inputs.forEach(({ texture }, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, texture);
    });
    gl.bindFramebuffer(gl.FRAMEBUFFER, out.framebuffer);
    gl.viewport(0, 0, width, height);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    return out;
  }

  function reduce(x: Sheet): Sheet {
    const [across, down] = [Math.min(x.width, 4), Math.min(x.height, 4)];
    const out = draw(sumOfBlock(across, down), x.width / across, x.height / down, [x]);
    if (out.width * out.height === 1) return out;
    const total = reduce(out);
    idle.push(out);
    return total;
  }

  async function read({ framebuffer, width, height }: Sheet): Promise<Float32Array> {
    const floats = new Float32Array(4 * width * height);
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, floats);
    return floats;
  }

  return {
    upload(data) {
      const width = 1 << Math.ceil(Math.log2(data.length / 4) / 2);
      const sheet = take(width, data.length / 4 / width);
      gl.bindTexture(gl.TEXTURE_2D, sheet.texture);
      gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, sheet.height, gl.RGBA, gl.FLOAT, data);
      return sheet;
    },
    map: (x, y) => draw(MAP, x.width, x.height, [x, y]),
    reduce,
    nBody: (x) => draw(nBody(x), x.width, x.height, [x]),
    settle: (sheet) => read({ ...sheet, width: 1, height: 1 }),
    read,
    release: (sheet) => void idle.push(sheet),
  };
}

export const handWrittenGlsl: Entrant = {
  name: 'GLSL',
  kind: 'by hand',
  apis: ['webgl2'],
  load: async () => async () => sessionOf(new OffscreenCanvas(1, 1).getContext('webgl2')!),
};
