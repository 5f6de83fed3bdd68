const COUNT = 1 << 24;
const mixed = (index) => Math.imul(index ^ (index >>> 7), 0x9e3779b1) >>> 0;

/** Runs enough to start the CPU's workers, checks a sample of it, and says where it ran. */
module.exports = async function work(
  { createEngine, digest, kernel, output, u32 },
  backend = 'cpu',
) {
  const mix = kernel('mix', { out: output(u32) }, (_, i) => ({
    out: i.xor(i.shr(7)).mul(0x9e3779b1),
  }));
  const engine = await createEngine({ backend, threads: 2 });
  const count = backend === 'cpu' ? COUNT : 1024;
  const last = await engine.run(mix, count, {}).out.read(count - 1024, 1024);
  const { threads, onCallingThread } = engine.info;
  await engine.dispose();
  return {
    isRight: last.length === 1024 && last.every((word, k) => word === mixed(count - 1024 + k)),
    threads,
    onCallingThread,
    digestOfAbc: await digest(Uint8Array.of(97, 98, 99)),
  };
};
