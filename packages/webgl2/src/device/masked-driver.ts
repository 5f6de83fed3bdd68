/** WebKit calls every renderer "Apple GPU", so there only its speed tells hardware from software. */
import { COVER_VIEWPORT, HEADER } from '../glsl/library.ts';
import type { Painter } from './painter.ts';

const SIDE = 256;
const ROUNDS = 64;
/** For those 4M fetches. It is half a billion a second: less than a phone, and more than a few cores. */
const SLOWEST_HARDWARE_MILLISECONDS = 8;
/** A hitch can only slow a draw, so one fast draw among these proves hardware. */
const TRIES = 3;

/** Each fetch depends on the last, so that no compiler can drop one. */
const CHASE = `${HEADER}
uniform usampler2D source;
uniform int rounds;
out uvec4 result;

void main() {
  result = uvec4(gl_FragCoord);
  for (int k = 0; k < rounds; k++) result += texelFetch(source, ivec2(result.xy & 3u), 0) + 1u;
}
`;

/** Times a draw against an empty one, which leaves out the round trip to the driver. */
export function drawsSlowly(painter: Painter): boolean {
  const { gl, textures, programs } = painter;
  const program = programs.start('its speed test', COVER_VIEWPORT, CHASE);
  const [source, target] = [4, SIDE].map((side) => textures.create(gl.RGBA32UI, side, side));
  const millisecondsFor = (rounds: number): number => {
    const start = performance.now();
    programs.use(program, { source, rounds });
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.readPixels(0, 0, 1, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, new Uint32Array(4));
    return performance.now() - start;
  };
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
  painter.attach([target], 0);
  gl.viewport(0, 0, SIDE, SIDE);
  // The driver may compile at the first draw.
  let [empty, full] = [millisecondsFor(0), Infinity];
  const isSlow = (): boolean => full - empty > SLOWEST_HARDWARE_MILLISECONDS;
  for (let tried = 0; tried < TRIES && isSlow(); tried++) {
    empty = Math.min(empty, millisecondsFor(0), millisecondsFor(0));
    full = Math.min(full, millisecondsFor(ROUNDS));
  }
  for (const texture of [source, target]) textures.release(texture);
  return isSlow();
}
