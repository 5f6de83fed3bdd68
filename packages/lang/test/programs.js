/* oxlint-disable */
/** Ordinary JavaScript, whose floats are all exact. Each must mean the same in a kernel. */
export const PROGRAMS = {
  'mixed numbers': ({ v, n, i }) => {
    return v * n + i / 4 - (n + 0.5) * 2;
  },
  'a difference below zero': ({ i, u }) => {
    return (i - 1 < 0 ? 100 : 0) + (u - 3 < 0 ? 10 : 0) + (i - 5) + Math.max(i - 2, 0);
  },
  'a huge difference': ({ u }) => {
    return ((u - 5) % 7) + (u - 1 > 3e9 ? 100 : 0) + (Math.abs(3 - u) % 10) * 1000;
  },
  'signed against unsigned': ({ n, u }) => {
    return (n < u) + 2 * (n === u) + 4 * (n >= u) + 8 * (u === -1) + 16 * (Math.min(n, u) + 30);
  },
  'a neighbour': ({ x, i }) => {
    return (i > 0 ? x[i - 1] : 9) + (x[i + 1] ?? 50) + x[(i - 1 + x.length) % x.length];
  },
  'an index out of range': ({ x, n }) => {
    return x[n] === undefined ? -1 : x[n];
  },
  'typeof of what may be missing': ({ x, n, v }) => {
    let found;
    if (v > 0) found = v;
    return (
      (typeof x[n] === 'undefined') +
      2 * (typeof found === 'number') +
      4 * ('undefined' !== typeof found)
    );
  },
  'a minimum that starts at Infinity is an index': ({ x, ns, i }) => {
    let least = Infinity;
    for (let k = 0; k <= i; k++) least = Math.min(least, Math.abs(ns[k]));
    return x[least];
  },
  'a buffer in a pattern': ({ x, i }) => {
    const [a, , b] = x;
    const { length } = x;
    return a + b + (i - length);
  },
  'a stable sort': ({ v, n, i }) => {
    const keys = [v, n, 2, i, 0].sort((a, b) => b - a);
    const pairs = [n & 1, i & 1, 1, 0]
      .map((key, id) => ({ key, id }))
      .toSorted((a, b) => a.key - b.key);
    return keys[1] * 100 + pairs[1].id * 10 + pairs[2].id;
  },
  'what is missing is no number': ({ ns, i }) => {
    let last = null,
      before,
      other,
      count = 0;
    for (let k = 0; k < i; k++) {
      const bit = ns[k] > 3 ? 1 : 0;
      if (k > 2) other = 0;
      count +=
        (bit !== last) + 10 * (ns[k] > before) + 100 * (before === other) + 1000 * (last == other);
      [last, before] = [bit, ns[k]];
    }
    return count;
  },
  'a default that a kernel value calls for': ({ v, n }) => {
    const scaled = (a = 7, b = a + 1) => a * b;
    const { size = 3, rest: [first = size] = [] } = v > 0 ? { size: v } : {};
    return scaled(n > 0 ? n : undefined, 2) + scaled() + size + first;
  },
  'copies of typed arrays and objects': ({ v, n }) => {
    const bytes = Uint8Array.of(n, 1).slice();
    bytes[1] = n * 100;
    const first = { at: [v] },
      second = structuredClone(first);
    second.at[0]++;
    return bytes.map((b) => b * 3)[1] + Int32Array.from([v])[0] + first.at[0] * second.at[0];
  },
  'a search from a position': ({ i }) => {
    const all = [1, 2, 1, 2];
    return all.indexOf(i % 3, 1) + 10 * all.lastIndexOf(i % 3, -2) + 100 * all.includes(i, -1);
  },
  'a large array in each round': ({ i }) => {
    let sum = 0;
    for (let round = 0; round < 8; round++) {
      const all = new Array(260).fill(0);
      all[round + i] = round;
      sum += all[2 * i];
    }
    return sum;
  },
  'integer division': ({ n, i }) => {
    return (
      Math.floor(n / 4) * 1000 +
      Math.ceil(n / 3) * 10 +
      ((n / 2) | 0) +
      Math.trunc(-n / (i + 1)) +
      ~~(i / 5)
    );
  },
  'a huge quotient': ({ u }) => {
    return Math.floor(u / 3) % 1000;
  },
  'rows and columns': ({ x, i }) => {
    const row = Math.floor(i / 4),
      column = i % 4;
    return x[column * 3 + row];
  },
  remainders: ({ n, v }) => {
    return (n % 3) * 100 + (n % -4) * 10 + (v % 2) + 0;
  },
  bits: ({ n, u }) => {
    return ((u ^ n) % 1000) + ((u >> 28) + (n >>> 28)) + (~n & 15) + ((n << 3) | 1) + ((u | 0) < 0);
  },
  'bits of a float': ({ v }) => {
    return (v | 0) + ((v * 2 ** 30) >>> 28) + (((v * 2 ** 40) | 0) === 0);
  },
  xorshift: ({ u }) => {
    let h = u;
    for (let k = 0; k < 50; k++) {
      h ^= h << 13;
      h ^= h >>> 17;
      h ^= h << 5;
      h = (Math.imul(h, 0x9e3779b1) + 0) | 0;
    }
    return (h >>> 0) % 1024;
  },
  powers: ({ v, n, i }) => {
    return v ** 2 + n ** 3 + 2 ** i + Math.pow(v, 3);
  },
  increments: ({ n }) => {
    let a = n;
    const b = a++ + ++a;
    a -= 2;
    a *= 3;
    a %= 50;
    return b * 100 + a--;
  },
  truthiness: ({ v, n }) => {
    let s = 0;
    if (v) s += 1;
    if (!n) s += 2;
    if (v / v) s += 4;
    return s + (v || 9) * 8 + (n && 5) + Boolean(v) + !!n;
  },
  'short circuits': ({ v, n }) => {
    let c = 0;
    v > 0 && c++;
    n > 0 || (c += 10);
    if (v > 2 && ++c > 1) c += 100;
    c ||= 7;
    c &&= c + 1;
    return c;
  },
  'early returns': ({ v }) => {
    if (v < 0) return -1;
    const w = v * 2;
    if (w > 10) {
      if (w > 20) return 2;
      v = 3;
    } else if (w === 0) return 5;
    return v + w;
  },
  'a return from loops': ({ x, v }) => {
    for (let a = 0; a < x.length; a++)
      for (let b = 0; b < a; b++) if (x[a] + x[b] === v) return a * 100 + b;
    return -1;
  },
  'a return from a short loop': ({ x, v }) => {
    for (let a = 0; a < 5; a++) {
      if (x[a] === 0) continue;
      if (x[a] > v) return a;
    }
    return -1;
  },
  'labelled jumps': ({ n, i }) => {
    let s = 0;
    rows: for (let a = 0; a < i; a++) {
      for (let b = 0; b < 40; b++) {
        if (b > a) continue rows;
        if (a * b > n + 20) break rows;
        s += b;
      }
      s += 1000;
    }
    return s;
  },
  'labelled jumps in short loops': ({ n }) => {
    let s = 0;
    rows: for (let a = 0; a < 3; a++) {
      for (let b = 0; b < 3; b++) {
        if (b === n) continue rows;
        else if (a + b > n + 5) break rows;
        s += a + b;
      }
      s += 100;
    }
    return s;
  },
  'a labelled block': ({ v }) => {
    let s = 1;
    done: {
      if (v < 0) break done;
      s = 2;
      if (v > 4) break done;
      s = 3;
    }
    return s;
  },
  'do and while': ({ i }) => {
    let [n, steps] = [i + 1, 0];
    do {
      steps++;
      if (n % 2 === 0) {
        n /= 2;
        continue;
      }
      n = 3 * n + 1;
    } while (n > 1);
    return steps;
  },
  'an endless loop with a break': ({ v }) => {
    let k = 0;
    while (true) {
      if (k * k > v * 10) break;
      k++;
    }
    return k;
  },
  'a test with an effect': ({ i }) => {
    let n = i,
      s = 0;
    while (n-- > 0) s += n;
    return s * 10 + n;
  },
  'a long loop with a break': ({ v }) => {
    let s = 0;
    for (let k = 0; k < 1e6; k++) {
      s += k;
      if (s > v * 100) break;
    }
    return s;
  },
  'counting down and in steps': ({ i, n }) => {
    let s = 0;
    for (let k = i - 1; k >= 0; k--) s = s * 2 + (k & 1);
    for (let k = -n; k <= n; k += 3) s += k;
    for (let k = 100; k > i; k -= 7) s += k;
    return s;
  },
  'a bound that moves': ({ i }) => {
    let end = i,
      s = 0;
    for (let k = 0; k < end; k++) {
      s += k;
      end--;
    }
    return s;
  },
  'a counter that the body moves': ({ x }) => {
    let s = 0;
    for (let k = 0; k < 12; k++) {
      if (x[k] < 0) k++;
      s += x[k] ?? 0;
    }
    return s;
  },
  'a float counter and bound': ({ v }) => {
    let s = 0;
    for (let t = 0; t < v; t += 0.25) s += t;
    for (let k = 0; k < v; k++) s += k;
    return s;
  },
  'two counters': ({ x, i }) => {
    let s = 0;
    for (let a = 0, b = i; a < b; a++, b--) {
      if (x[a] < 0) continue;
      s += x[b];
    }
    return s;
  },
  var: ({ x, i }) => {
    var s = 0;
    for (var k = 0; k < i; k++) {
      var t = x[k];
      for (var j = 0; j < 2; j++) s += t * j;
    }
    return s + k;
  },
  'fall-through': ({ n }) => {
    let s = 0;
    switch (n) {
      case 0:
        s += 1;
      case 1:
        s += 2;
        break;
      default:
        s += 4;
      case 3:
        if (s) break;
        s += 8;
      case -7: {
        s += 16;
        break;
      }
      case 12:
        return 99;
    }
    return s;
  },
  'a switch in a loop': ({ ns, i }) => {
    let s = 0;
    for (let k = 0; k < i; k++) {
      switch (ns[k] & 3) {
        case 0:
          continue;
        case 1:
          s += 1;
          break;
        case 2:
          return s;
      }
      s += 10;
    }
    return -s;
  },
  'switch (true)': ({ v }) => {
    switch (true) {
      case v < 0:
        return 1;
      case v < 3:
        return 2;
      default:
        return 3;
    }
  },
  'a switch on the host': ({ v }) => {
    const pick = (mode) => {
      switch (mode) {
        case 'a':
          return v;
        case 'b':
          v += 1;
          break;
        default:
          v = 0;
      }
      return v * 2;
    };
    return pick('a') + pick('b');
  },
  'a factorial is a float': ({ i }) => {
    let f = 1;
    for (let k = 1; k <= i; k++) f *= 16;
    return f;
  },
  'a product of counters does not wrap': ({ i }) => {
    let s = 0;
    for (let k = 65536; k < 65537 + i; k += 100) s += k * k;
    return s;
  },
  'a sum takes its type from its terms': ({ us }) => {
    let s = 0;
    for (let k = 0; k < us.length - 3; k++) s += us[k];
    return s % 1000;
  },
  'the best index': ({ x, v }) => {
    let best = -1,
      least = Infinity;
    for (let k = 0; k < x.length; k++) {
      const d = x[k] - v;
      if (d > 0 && d < least) [best, least] = [k, d];
    }
    return best < 0 ? 0 : x[best];
  },
  'binary search': ({ v }) => {
    const edges = [-3, -1, 0, 1, 2, 4, 6, 8, 10, 20];
    let low = 0,
      high = edges.length;
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (edges[middle] < v) low = middle + 1;
      else high = middle;
    }
    return low;
  },
  'a variable with no first value': ({ v }) => {
    let r, q;
    if (v > 0) r = 1;
    else r = 2;
    if (v > 2) q = v;
    return r + (q ?? 10) + (q === undefined ? 100 : 0);
  },
  'a flag': ({ x, v }) => {
    let found = false;
    for (let k = 0; k < 12 && !found; k++) found = x[k] > v + 4;
    return found;
  },
  tables: ({ i, v }) => {
    const squares = Array.from({ length: 100 }, (_, k) => k * k + 0.5);
    return (
      squares[i * 9] +
      [v, 2, 3][i % 3] +
      [
        [1, 2],
        [3, 4],
      ][i & 1][(i >> 1) & 1] +
      [{ a: 1 }, { a: 5 }][i & 1].a +
      Uint8Array.of(9, 8)[i & 1]
    );
  },
  'a short local array': ({ ns, i }) => {
    const counts = [0, 0, 0, 0];
    for (let k = 0; k < i; k++) counts[ns[k] & 3]++;
    return counts[0] + counts[1] * 10 + counts[i % 4] * 100;
  },
  'a long local array': ({ x, i }) => {
    const a = new Array(12).fill(0);
    for (let k = 0; k < x.length; k++) a[k] = x[k];
    for (let k = 1; k < a.length; k++) {
      const t = a[k];
      let j = k - 1;
      while (j >= 0 && a[j] > t) {
        a[j + 1] = a[j];
        j--;
      }
      a[j + 1] = t;
    }
    return a[i] + a.reduce((s, t) => s + t);
  },
  'an array in a loop starts afresh': ({ i }) => {
    let s = 0;
    for (let k = 0; k < i; k++) {
      const a = Array(10).fill(1);
      a[k % 10] += k;
      s += a[0] + a[1] + a[k % 10];
    }
    return s;
  },
  'typed arrays': ({ v, n, i }) => {
    const bytes = new Uint8Array(2),
      floats = new Float32Array(16);
    bytes[i & 1] = n * 50;
    floats[i] = v;
    floats[3] += 1;
    return bytes[0] + bytes[1] * 2 + floats[3] + new Int16Array([n * 1000])[0];
  },
  'a median by swaps': ({ x, i }) => {
    const w = [];
    for (let k = 0; k < 5; k++) w.push(x[(i + k) % 12]);
    for (let a = 0; a < 5; a++)
      for (let b = 0; b < 4 - a; b++) if (w[b] > w[b + 1]) [w[b], w[b + 1]] = [w[b + 1], w[b]];
    return w[2] + 0;
  },
  'pushing after an early return': ({ v }) => {
    if (v < 0) return 0;
    const all = [];
    all.push(v, 1);
    return all.length + all[0];
  },
  objects: ({ x, v, i }) => {
    const p = { x: v, inner: { y: 0 } },
      alias = p;
    for (let k = 0; k < i; k++) {
      alias.x += 1;
      if (x[k] > 0) p.inner.y++;
    }
    const { x: a, ...rest } = { ...p };
    return a * 100 + rest.inner.y;
  },
  'choosing objects': ({ x, i }) => {
    let best = { at: -1, value: -100 };
    for (let k = 0; k < i; k++) if (x[k] > best.value) best = { at: k, value: x[k] };
    const [a, b] = i > 3 ? [1, 2] : [3, i];
    return best.at * 100 + best.value + a * b;
  },
  'a result that may be null': ({ v }) => {
    const hit = (t) => {
      if (t < 1) return null;
      return { t: t * 2 };
    };
    const h = hit(v);
    if (h) h.t += 1;
    return (h ? h.t : -1) + (hit(v - 3)?.t ?? 1000) + (h === null);
  },
  'a helper that changes its argument': ({ v }) => {
    function bump(o, by) {
      if (by < 0) return;
      o.total += by;
    }
    const sum = { total: 1 };
    bump(sum, v);
    bump(sum, -v * 2);
    return sum.total;
  },
  closures: ({ v, i }) => {
    const fs = [];
    for (let k = 0; k < 3; k++) fs.push(() => k * v);
    let calls = 0;
    const count = () => calls++;
    for (let k = 0; k < i; k++) count();
    return fs[0]() + fs[2]() + calls;
  },
  'recursion that JavaScript ends': ({ v }) => {
    const f = (t, depth) => (depth === 0 || t > 8 ? t : f(t * 2 + 1, depth - 1));
    return f(v, 5);
  },
  callbacks: ({ v }) => {
    const w = [1, -2, 3];
    let s = 0;
    w.forEach((t, k) => {
      if (t > v) return;
      s += k;
    });
    return (
      s +
      w
        .map((t) => t * v)
        .map(Math.abs)
        .reduce((a, b) => Math.max(a, b), 0) +
      Math.min(...w, v) +
      Math.max.apply(null, [v, 1])
    );
  },
  searches: ({ v, n }) => {
    const w = [1, 3, 5];
    return (
      w.some((t) => t === n) +
      2 * w.every((t) => t > v) +
      4 * w.findIndex((t) => t > v) +
      16 * (w.find((t) => t > v) ?? 7) +
      200 * w.includes(n) +
      400 * w.indexOf(n) +
      (w.at(n % 3) ?? 0)
    );
  },
  'for…of and for…in': ({ x, v }) => {
    let s = 0;
    for (const [k, w] of [2, 4].entries()) s += k * w * v;
    for (const t of x) {
      if (t === v) break;
      s += t;
    }
    const o = { a: 1, b: v };
    for (const key in o) s += o[key];
    for (const t of Array.from({ length: 500 }, (_, k) => k)) if (t < v) s += t;
    return s;
  },
  'a long loop that needs its counter': ({ v }) => {
    const steps = Array.from({ length: 40 }, (_, k) => (t) => t + k);
    for (let k = 0; k < steps.length; k++) v = steps[k](v);
    const all = [];
    for (let k = 0; k < 50; k++) all.push(v + k);
    return all[49];
  },
  'a long loop on the host': ({ v }) => {
    let s = 0;
    for (let k = 0; k < 1000; k++) s += 2 ** 40 + 1;
    return v + (s - 1000 * 2 ** 40);
  },
  Math: ({ v, n }) => {
    return (
      Math.round(v) * 1000 +
      Math.sign(v) * 100 +
      Math.sign(n) +
      Math.abs(n) +
      Math.clz32(n) +
      Math.hypot(3 * n, 4 * n) +
      Math.sqrt(v * v) +
      Number.isInteger(v) +
      isNaN(v / v)
    );
  },
  'zeros and NaN': ({ v }) => {
    const bit = (t) => (t !== t ? 1 : 1 / t < 0 ? 2 : 3);
    return (
      bit(Math.min(v, 0)) +
      4 * bit(Math.max(v, 0)) +
      16 * bit(Math.min(v, -v)) +
      64 * bit(Math.max(1, v / v)) +
      256 * bit(Math.round(v)) +
      1024 * bit(Math.max(-v, v))
    );
  },
  'a float as an index': ({ x, v }) => {
    return x[(Math.floor(Math.abs(v) / 2) * 2) % 12] + x[Math.min(Math.round(Math.abs(v)), 11)];
  },
  'typeof and defaults': ({ v }) => {
    const f = (a, b = a * 2, ...more) => (typeof a === 'number' ? a + b + more.length : 0);
    try {
      JSON.parse('{');
    } catch {
      v += 1;
    }
    return f(v) + f(v, 1, 2) + (typeof missing === 'undefined') + `${1}`.length;
  },
  'a table of rows that is changed': ({ x, i }) => {
    const best = Array.from({ length: 3 }, () => [0, 0, 0, 0]);
    for (let r = 1; r <= i % 3; r++)
      for (let c = 1; c <= i % 4; c++)
        best[r][c] = Math.max(best[r - 1][c], best[r][c - 1]) + x[r * c];
    return best[i % 3][i % 4];
  },
  'an object at a kernel index is no copy': ({ v, n, i }) => {
    const all = [{ t: 1 }, { t: 2 }];
    const one = all[i & 1];
    all[0].t = v;
    one.t += 10;
    return all[0].t + one.t * 100 + (all[n] ? 0.25 : 0) + (all[n]?.t ?? 7);
  },
  'an array that grows by index': ({ v }) => {
    const all = [v, 1];
    for (let k = 2; k < 50; k++) all[k] = all[k - 2] + 1;
    return all[48] + all.length;
  },
  'a stack of objects': ({ x, i }) => {
    const stack = new Array(12);
    let top = 0,
      s = 0;
    for (let k = 0; k < i; k++) if (x[k] > 0) stack[top++] = { k, t: x[k] };
    while (top > 0) {
      const { k, t } = stack[--top];
      s = s * 2 + k * t;
    }
    return s;
  },
  'an item that is replaced': ({ v }) => {
    const a = [1];
    if (v > 0) a[0] = 2;
    const last = a.pop();
    a.push(5);
    if (v > 2) a[0] = 6;
    return last * 10 + a[0];
  },
  'a generator of random numbers': ({ i }) => {
    let seed = i;
    for (let k = 0; k < i; k++) seed = (seed * 1664525 + 1013904223) % 2 ** 32;
    const bytes = new Uint8Array(4);
    bytes.set([seed, seed >>> 8], 1);
    return bytes[1] + bytes[2];
  },
};
