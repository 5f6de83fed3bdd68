// A tiny interpreter, which leaves its loops and switches in every way that WGSL allows.
@group(0) @binding(0) var<storage, read> program: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<vec4i>;
const HALT = 7u;
const_assert HALT < 8 && 5000000000 / 1000000000 == 5 && 0x1p-3 == .125;

struct Pair { inner: vec2i, outer: vec2i }

fn search(wanted: u32, steps: ptr<function, i32>) -> i32 {
  for (var a = 0u; a < 4; a++) {
    var b = 0u;
    loop {
      *steps += 1;
      switch (a * 4 + b) % 5 {
        case 0, 1, { if (a * b == wanted) { return i32(a * 10 + b); } }
        case 2u: { if (wanted > 5) { break; } *steps += 100; continue; }
        case default, 4 { }
      }
      *steps += 1000;
      continuing { b++; break if b >= 4; }
    }
  }
  return -1;
}

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  var read = gid.x;
  var pair = Pair(vec2(1, 2), vec2(3, 4));
  var steps = 0;
  for (var fuel = 12; ; fuel -= 1) {
    if (fuel == 0) || (steps > 90000) { break; }
    let word = program[read % arrayLength(&program)];
    read++;
    switch word & 7 {
      case 0: { pair.inner.x += 1; pair.inner.y -= 2; pair.outer.x *= 3; pair.outer.y ^= 4; }
      case 1, 2: {
        if word > 0xC0000000 { continue; }
        if word < 0x40000000 { break; }
        { let word = -7; pair.inner = pair.inner.yx / word + pair.outer % word; }
        pair.outer[word >> 31] += i32(word >> 20);
      }
      case 3: { pair.inner.x += search(word >> 29, &steps); }
      case 4: { while steps % 3 != 0 { steps--; if steps % 7 == 0 { break; } } }
      case HALT: { if word < 0x30000000 { results[gid.x] = vec4(-fuel); return; } }
      default: { pair.outer = (pair.inner).yx + (pair.outer).xx; }
    }
    steps += (pair.inner[0]-1) & 15;
  }
  results[gid.x] = vec4(pair.inner, (pair.outer).x, steps);
}
