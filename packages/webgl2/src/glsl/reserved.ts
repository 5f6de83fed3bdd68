const KEYWORDS = `active asm atomic_uint attribute bool break buffer case cast centroid class coherent
  common const continue default defined discard do double else enum extern external false filter fixed
  flat float for goto half highp if in inline inout input int interface invariant layout long lowp main
  mediump namespace noinline noperspective out output packed partition patch precise precision public readonly
  resource restrict return sample shared short sizeof smooth static struct subroutine superp switch
  template this true typedef uint uniform union unsigned using varying void volatile while writeonly`;

const FUNCTIONS = `abs acos acosh all any asin asinh atan atanh ceil clamp cos cosh cross dFdx dFdy degrees
  determinant distance dot equal exp exp2 faceforward floatBitsToInt floatBitsToUint floor fract fwidth
  greaterThan greaterThanEqual intBitsToFloat inverse inversesqrt isinf isnan length lessThan
  lessThanEqual log log2 matrixCompMult max min mix mod modf normalize not notEqual outerProduct pow
  radians reflect refract round roundEven sign sin sinh smoothstep sqrt step tan tanh transpose trunc
  uintBitsToFloat`;

/** What every pass declares for itself. */
const OURS = `area both choose count count_buffer count_max count_word covered drawn_on earlier edges either
  element fetch fetch_run first_texel given guard index invoke keep_from lane layer_start packed_inputs pick position
  reach run texel this_texel value word zero`;

const FAMILIES =
  /^([biudhf]?vec[234]|d?mat[234](x[234])?|[iu]?(sampler|image)([123]D|Cube|Buffer|External|Video)[A-Za-z0-9]*|(texture|texelFetch)([A-Z23][A-Za-z0-9]*)?|(un)?pack(Half|[SU]norm)2x16|VERSION)$/;

let words: Set<string> | undefined;

export function isReserved(name: string): boolean {
  words ??= new Set(`${KEYWORDS} ${FUNCTIONS} ${OURS}`.split(/\s+/));
  // Uniforms are looked up by name in plain objects.
  return words.has(name) || name in Object.prototype || FAMILIES.test(name);
}
