/* One block of SHA-256 for each invocation. /* The constants come in a buffer. */ */
alias Words = array<u32, 8>;

@group(0) @binding(0) var<storage, read> K: array<u32, 64>;
@group(0) @binding(1) var<storage, read> blocks: array<array<u32, 16>>;
@group(0) @binding(2) var<storage, read_write> digests: array<Words>;

fn rotr(x: u32, n: u32) -> u32 { return (x >> n) | (x << (32 - n)); }

@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  var w = array<u32, 64>();
  for (var i = 0; i < 16; i++) { w[i] = blocks[gid.x][i]; }
  for (var i = 16; i < 64; i++) {
    let s0 = rotr(w[i-15], 7) ^ rotr(w[i-15], 18) ^ (w[i-15] >> 3);
    let s1 = rotr(w[i-2], 17) ^ rotr(w[i-2], 19) ^ (w[i-2] >> 10);
    w[i] = w[i-16] + s0 + w[i-7] + s1;
  }
  var h = START;
  for (var i = 0; i < 64; i++) {
    let t1 = h[7] + (rotr(h[4], 6) ^ rotr(h[4], 11) ^ rotr(h[4], 25)) + ((h[4] & h[5]) ^ (~h[4] & h[6])) + K[i] + w[i];
    let t2 = (rotr(h[0], 2) ^ rotr(h[0], 13) ^ rotr(h[0], 22)) + ((h[0] & h[1]) ^ (h[0] & h[2]) ^ (h[1] & h[2]));
    h = Words(t1 + t2, h[0], h[1], h[2], h[3] + t1, h[4], h[5], h[6]);
  }
  for (var i = 0; i < 8; i++) { digests[gid.x][i] = h[i] + START[i]; }
}

const START = Words(0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,);
