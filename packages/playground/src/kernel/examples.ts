/** The editor's starting texts, by title. Drafts are kept under these titles. */
export const KERNEL_EXAMPLES: Readonly<Record<string, string>> = {
  'Chaos: one wrong bit would show': `// The logistic map doubles an error at almost every step.
// Try fast mode, which lets drivers rearrange the sums.
const logistic = kernel(
  'logistic',
  { rate: uniform(f32), out: output(f32) },
  ({ rate }, i) => {
    'use kernel';
    let x = (i + 1) / 65537;
    for (let step = 0; step < 100; step++) {
      x = rate * x - rate * x * x;
    }
    return { out: Math.sin(x) };
  },
);

run(logistic, 65536, { rate: 3.9 });
`,
  'Arrays in, an array out': `const saxpy = kernel(
  'saxpy',
  { a: uniform(f32), x: input(f32), y: input(f32), out: output(f32) },
  ({ a, x, y }, i) => {
    'use kernel';
    return { out: a * x[i] + y[i] };
  },
);

const x = new Float32Array(100000).map((_, i) => i);
const y = x.map((value) => 1 / (value + 1));
run(saxpy, x.length, { a: 0.1, x, y });
`,
  'A histogram of random throws': `// Every invocation throws two dice, and adds 1 to their sum's bin.
const dice = kernel(
  'dice',
  { bins: collective(u32, 'add') },
  ({ bins }, i) => {
    'use kernel';
    const random = philox(u32x4(i, 0, 0, 0), u32x2(7, 0));
    bins.emit((random.x % 6) + (random.y % 6), 1);
  },
);

run(dice, 3600, { bins: new Uint32Array(11) });
`,
  'A picture of the Mandelbrot set': `function escapeTime(re: number, im: number): number {
  'use kernel';
  let [x, y, steps] = [re, im, 0];
  while (steps < 64 && x * x + y * y < 4) {
    [x, y] = [x * x - y * y + re, 2 * x * y + im];
    steps++;
  }
  return steps;
}

const picture = kernel('picture', { shade: output(f32) }, () => {
  'use kernel';
  const { x, y } = invocationId();
  const steps = escapeTime(x / 128 - 2.2, y / 128 - 1.125);
  return { shade: Math.sqrt((steps % 64) / 64) };
});

run(picture, [384, 288]);
`,
  'Your own WGSL': `// Paste any compute shader. Its inputs get fields below.
struct Params { spread: f32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> signal: array<f32>;
@group(0) @binding(2) var<storage, read_write> smoothed: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var total = 0.0;
  var weights = 0.0;
  for (var k = 0u; k < 9u; k++) {
    let away = (f32(k) - 4.0) / params.spread;
    let weight = exp(-away * away / 2.0);
    total += weight * signal[id.x + k];
    weights += weight;
  }
  smoothed[id.x] = total / weights;
}
`,
};
