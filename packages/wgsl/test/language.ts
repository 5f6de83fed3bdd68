/**
 * Pieces of WGSL: declarations, then `---`, then a body. A body sees `u`, `s` and `f`, which are
 * loaded vectors of each type, and hands its results to `put`, `puti` and `putf`.
 */
export const LANGUAGE = {
  'literals that a careless parser misreads': `
    putf(vec4f(0x1p-3, 0x1.8p1f, 1e-2, .5e+1));
    put(vec4u(u32(5000000000 / 2), 0xFFFFFFFFu, u32((1 << 40) >> 20), 0X1e));
    putf(vec4f(f32(16777217.0 - 16777216.0), 1., 3f, 0x.4));
    puti(vec4i(-2147483648, 7 / -2, -7 % 3, 0x7fffffffi));`,
  'constants, aliases and assertions': `
    alias Row = array<Cell, N * 2>;
    const N = M + 1; const M = 1;
    struct Cell { v: vec2<i32>, }
    const TABLE = array(vec2(1, 2), vec2(3, 4.5));
    const_assert N == 2;
    ---
    var row: Row;
    row[u.x % 4].v = s.xy;
    const half = 1 / 2.0;
    puti(vec4(row[1].v, row[2].v.yx)); putf(vec4(TABLE[u.y & 1], half, sqrt(2.0)));`,
  overrides: `
    override gain: f32 = 1.5; @id(7) override on = true; override twice = 2 * gain;
    ---
    putf(select(f, f * twice, on));`,
  'integer edges': `
    let zero = s.x - s.x;
    puti(vec4(s.x / zero, s.y % zero, (zero - 2147483647 - 1) / (zero - 1), abs(zero - 2147483647 - 1)));
    put(u << u.yzwx); puti(s >> u); put(~u ^ (u * u)); puti(-s % 7); put(u / u.wzyx % 9);`,
  conversions: `
    puti(vec4i(f * 1e9)); put(vec4u(f * 3)); putf(vec4f(s) / 1e9); put(vec4u(s));
    put(vec4u(vec4<bool>(u & vec4(1)))); put(bitcast<vec4u>(f)); puti(vec4(i32(f.x > 0), i32(true), i32(u.x), i32()));`,
  'short circuits': `
    var<private> calls = 0u;
    fn noted(answer: bool) -> bool { calls = calls * 3 + 1; return answer; }
    ---
    let a = f.x > 0 && noted(f.y > 0); let b = f.z > 0 || noted(f.w > 0); let c = a & noted(b);
    put(vec4(u32(a), u32(b), u32(c), calls));`,
  'continue, where a round closes with a call': `
    fn after(k: u32) -> u32 { return k + 1; }
    ---
    var sum = 0u;
    for (var k = 0u; k < 6; k = after(k)) {
      switch (u.x >> k) & 3 { case 0: { continue; } case 1: { break; } default: { sum += 100; } }
      if sum > 300 { break; }
      sum += k;
    }
    var n = 0u;
    loop {
      let next = n + 1;
      if ((u.y >> n) & 1) == 0 { continue; }
      sum *= 3;
      continuing { n = max(next, 2); break if n > 5; }
    }
    put(vec4(sum, n, 0, 0));`,
  'swizzles that are assigned to': `
    var v = u;
    v.wx = u.xy; v.zy += v.xw; v.yz.y = 3; v.wzx.yx = v.xy; v.zx[u.x & 1] = 5;
    put(v);`,
  'the order of evaluation': `
    var<private> n = 1u;
    fn next() -> u32 { n *= 2; return n; }
    ---
    var a = array<u32, 4>();
    a[next() % 3] += next();
    let b = n + next() - n;
    put(vec4(a[1], a[2], b, next() * 100 + next()));`,
  loops: `
    var total = 0u; var k = 0u;
    loop { if k % 3 == u.x % 3 { continue; } total += k; continuing { k++; break if k > 9; } }
    while total > 7 { total -= 5; }
    var down = 0;
    for (var j = 10; j >= s.x % 4; j -= 3) { if j == 4 { continue; } down = down * 2 + j; }
    for (;;) { k--; if k < u.y % 5 + 1 { break; } }
    var steps = 0u;
    for (var x = 0.0; x < 1; x += 0.25) { for (var j = 0u; j < 9; j++) { j += u.z & 1; steps++; } }
    put(vec4(total, k, u32(down), steps));`,
  'a continuing block sees the body': `
    var sum = 0u; var k = 0u;
    loop { let step = 1 + (u.x >> k) % 3; if step == 2 { continue; } sum += k; continuing { k += step; break if k > 20; } }
    put(vec4(sum));`,
  switches: `
    const TWO = 2;
    fn pick(k: i32) -> i32 {
      switch k { case -1, 0: { return 5; } default { } case TWO { if k > 0 { break; } return 1; } }
      return k * 3;
    }
    ---
    var t = 0u;
    for (var k = 0u; k < 6; k++) {
      switch (k + u.x) % 5 { case 0u { continue; } case 1, default, 3 { t += k; break; } case 4 { t *= 2; } }
      t++;
    }
    puti(vec4(pick(s.x % 4), pick(s.y % 4), pick(2), i32(t)));`,
  'early returns from nested loops': `
    fn find(key: u32) -> vec2u {
      for (var a = 0u; a < 5; a++) { for (var b = 0u; b < 5; b++) { if a * b == key { return vec2(a, b); } } }
      return vec2(99);
    }
    ---
    put(vec4(find(u.x % 18), find(u.y % 18)));
    if f.x > 0 { return; } else if f.y > 0 { put(u); return; } else { }
    put(u.wzyx);`,
  pointers: `
    struct S { a: array<vec2u, 3>, b: u32 }
    var<private> kept: S;
    fn swap(p: ptr<function, u32>, q: ptr<function, u32>) { let t = *p; *p = *q; *q = t; }
    fn bump(p: ptr<private, S>, k: u32) { (*p).a[k].y += k + 1; p.b++; }
    fn first(p: ptr<storage, array<Input>, read>) -> u32 { return (*p)[0].u.x + arrayLength(p); }
    ---
    var v = array(u.x, u.y, u.z); var w = u.w; var k = u.x % 3;
    let p = &v[k]; k = 0; swap(p, &w); *&w += 1;
    bump(&kept, u.y % 3); bump(&kept, 1);
    put(vec4(v[0], v[1], v[2], w)); put(vec4(kept.a[1], kept.b, first(&inputs)));`,
  'values are copies': `
    struct S { v: array<u32, 2> }
    fn changed(given: S) -> S { var own = given; own.v[1] = 9; return own; }
    ---
    var a = S(array(u.x, u.y)); let b = a; a.v[0] = 1; let c = changed(a); a = S(array(a.v[1], a.v[0]));
    put(vec4(b.v[0], c.v[1], a.v[0], a.v[1]));
    for (var k = 0; k < 2; k++) { var fresh = array<u32, 3>(); fresh[u.x % 3] += 1; put(vec4(fresh[0], fresh[1], fresh[2], 0)); }`,
  'shadowing, comments and odd names': `
    fn größe(sin: u32) -> u32 { return sin + 1; } /* a /* nested */ comment */
    fn step(x: u32) -> u32 { return x * 2; } // hides the built-in
    ---
    let x = u.x; { let x = x + 1; var output = größe(x); put(vec4(output)); }
    _ = step(x); let gl_Position = step(x); put(vec4(x, gl_Position, 0, 0));`,
  'swizzles and lanes': `
    var v = u; v.g = v.a; v[u.x % 4] ^= 5; put(v.rrba); put(vec4(v.xyz.zy, u[u.y & 3], vec2(u.zw)[1]));
    put(vec4(vec3(1, u.xy), 2) + 3); put(4 - u); put(vec4(u32(all(u > vec4(9))), u32(any(!(f < vec4f()))), 0, 0));`,
  'templates that look like comparisons': `
    let a = u.x % 4; let b = u.y % 4;
    var t: array<vec2<u32>,2>= array<vec2<u32>,(4 >> 1)>(u.xy, u.zw);
    put(vec4(u32(a < b || b > a), select(a, b, (a < b) == (b >= 2)), t[1].x >> a, a << b));`,
  matrices: `
    var m = mat3x2f(f.xy, f.zw, f.yx); let n = mat2x3(1, 2, 3, 4, 5, 6.0);
    m[1].x = 2; m[u.x % 3] *= 0.5; m += m;
    let square = m * n;
    putf(vec4(m * f.xyz, f.xy * square)); putf(vec4(transpose(m)[1], determinant(square)));
    putf((mat4x4f(f, f.yzwx, f.zwxy, vec4(1)) * 2 - mat4x4f()) * f);
    putf(vec4(determinant(mat3x3(f.xyz, f.wzy, vec3(1, 0, 2)))));`,
  rounding: `
    let x = f * 4; let ties = floor(x) + 0.5;
    putf(round(ties)); putf(ceil(x) + trunc(x)); putf(fract(x)); putf(x % 1.5); putf(sign(x) * saturate(x));
    putf(modf(x).fract + modf(x).whole * 2); puti(frexp(x).exp); putf(ldexp(frexp(x).fract, s % 5));`,
  interpolation: `
    putf(mix(f, f.yzwx, 0.25)); putf(step(f, f.wzyx)); putf(smoothstep(vec4(-1), vec4(1), f)); putf(fma(f, f, f));
    putf(clamp(f, vec4(-0.2), vec4(0.3))); puti(clamp(s, vec4(-5), vec4(500000000))); puti(sign(s)); putf(degrees(f) + radians(f));`,
  geometry: `
    let n = normalize(f.xyz);
    putf(vec4(cross(f.xyz, f.yzw), distance(f, f.wzyx))); putf(vec4(reflect(f.yzw, n), length(f.x)));
    putf(vec4(refract(normalize(f.yzw), n, 0.7), dot(f, f))); putf(faceForward(f, f.yzwx, f.zwxy)); puti(vec4(dot(s, s)));`,
  'elementary functions': `
    let p = abs(f) + 0.1;
    putf(sin(f) + cos(f * 3) + tan(f)); putf(asin(f) + acos(f * 0.5) + atan(f * 9)); putf(atan2(f, f.yzwx));
    putf(sinh(f) + cosh(f) + tanh(f)); putf(asinh(f) + acosh(p + 1) + atanh(f * 0.9));
    putf(exp(f) + exp2(f)); putf(log(p) + log2(p)); putf(pow(p, f) + inverseSqrt(p));`,
  bits: `
    put(countOneBits(u) + 64 * countLeadingZeros(u >> u) + 4096 * countTrailingZeros(u << u.yzwx));
    puti(firstLeadingBit(s >> u)); put(firstLeadingBit(u >> u) ^ firstTrailingBit(u << u)); put(reverseBits(u));
    put(extractBits(u, u.x % 40, u.y % 40)); puti(extractBits(s, u.x % 40, u.y % 40));
    put(insertBits(u, u.yzwx, u.z % 40, u.w % 40)); put(vec4(dot4U8Packed(u.x, u.y), u32(dot4I8Packed(u.z, u.w)), 0, 0));`,
  packing: `
    let x = round(f * 16) / 13;
    put(vec4(pack4x8unorm(x), pack4x8snorm(x), pack2x16unorm(x.xy), pack2x16snorm(x.zw)));
    put(vec4(pack4xI8(s), pack4xU8(u), pack4xI8Clamp(s >> vec4(23)), pack4xU8Clamp(u >> vec4(23))));
    putf(unpack4x8unorm(u.x) + unpack4x8snorm(u.y)); putf(vec4(unpack2x16unorm(u.z), unpack2x16snorm(u.w)));
    puti(unpack4xI8(u.x)); put(unpack4xU8(u.y));
    let exact = round(f * 64) / 8;
    put(vec4(pack2x16float(exact.xy))); putf(vec4(unpack2x16float(u.x & 0x3fff3fff), quantizeToF16(exact.zw)));`,
};

export const RESULTS = 8;

export function shaderOf(piece) {
  const [body, declarations = ''] = piece.split(/^\s*---$/m).reverse();
  return `
struct Input { u: vec4u, s: vec4i, f: vec4f }
@group(0) @binding(0) var<storage, read> inputs: array<Input>;
@group(0) @binding(1) var<storage, read_write> words: array<array<vec4u, ${RESULTS}>>;
@group(0) @binding(2) var<storage, read_write> floats: array<array<vec4f, ${RESULTS}>>;
var<private> me: u32;
var<private> filled: vec2u;
fn put(v: vec4u) { words[me][filled.x] = v; filled.x++; }
fn puti(v: vec4i) { put(vec4u(v)); }
fn putf(v: vec4f) { floats[me][filled.y] = v; filled.y++; }
${declarations}
@compute @workgroup_size(16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  me = id.x;
  words[me][0].x = 0; floats[me][0].x = 0;
  let u = inputs[me].u; let s = inputs[me].s; let f = inputs[me].f;
  ${body}
}`;
}
