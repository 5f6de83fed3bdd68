/** The editor's starting texts, by title. */
export const KERNEL_EXAMPLES: Readonly<Record<string, string>> = {
  'Chaos: one wrong bit would show': `// The logistic map doubles an error at almost every step.
// Try fast mode, which lets drivers rearrange the sums.
const logistic = kernel(
  'logistic',
  { rate: uniform(f32), out: output(f32) },
  ({ rate }, i) => {
    const x = variable(f32(i.add(1)).div(65537), 'x');
    range(0, 100, () => {
      x.set(rate.mul(x).sub(rate.mul(x).mul(x)));
    });
    return { out: sin(x) };
  },
);

run(logistic, 65536, { rate: 3.9 });
`,
  'Arrays in, an array out': `const saxpy = kernel(
  'saxpy',
  { a: uniform(f32), x: input(f32), y: input(f32), out: output(f32) },
  ({ a, x, y }, i) => ({ out: a.mul(x.at(i)).add(y.at(i)) }),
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
    const random = philox(u32x4(i, 0, 0, 0), u32x2(7, 0));
    bins.emit(random.x.rem(6).add(random.y.rem(6)), 1);
  },
);

run(dice, 3600, { bins: new Uint32Array(11) });
`,
  'Your own WGSL': `const blur = fromWgsl(\`
  @group(0) @binding(0) var<storage> signal: array<f32>;
  @group(0) @binding(1) var<storage, read_write> smoothed: array<f32>;

  @compute @workgroup_size(64)
  fn main(@builtin(global_invocation_id) id: vec3u) {
    var total = 0.0;
    for (var k = 0u; k < 9u; k++) {
      let offset = f32(k) - 4.0;
      total += signal[id.x + k] * exp(-offset * offset / 8.0);
    }
    smoothed[id.x] = total / 4.9;
  }\`);

const signal = new Float32Array(65544).map((_, i) => i % 10);
run(blur, 65536, { signal, smoothed: new Float32Array(65536) });
`,
};
