import tgpu, { d } from 'typegpu';
import { numbers } from './targets.ts';

export async function openTypeGpu() {
  const root = await tgpu.init();
  const entry = tgpu.computeFn({ in: { id: d.builtin.globalInvocationId }, workgroupSize: [32] });
  const dispatch = (compute) => root.createComputePipeline({ compute }).dispatchWorkgroups(2);
  const programs = {
    async 'particles in structs'() {
      const Particle = d.struct({ position: d.vec3f, speed: d.f32 });
      const first = [...numbers(64)].map((x, k) => ({ position: d.vec3f(x, k, 1), speed: 3 * x }));
      const particles = root.createMutable(d.arrayOf(Particle, 64), first);
      const step = root.createUniform(d.f32, 0.1);
      const move = entry`{
        let particle = particles[in.id.x];
        particles[in.id.x].position = particle.position + vec3f(1, 2, 3) * particle.speed * step;
      }`;
      dispatch(move.$uses({ particles, step }));
      return [Float32Array.from((await particles.read()).flatMap(({ position }) => [...position]))];
    },
    async 'a histogram of atomics'() {
      const bins = root.createMutable(d.arrayOf(d.atomic(d.u32), 8));
      dispatch(entry`{ atomicAdd(&bins[in.id.x * in.id.x % 7], in.id.x); }`.$uses({ bins }));
      return [Uint32Array.from(await bins.read())];
    },
  };
  return { device: root.device, programs };
}
