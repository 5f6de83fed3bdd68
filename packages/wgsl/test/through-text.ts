import { lanesOf } from '@isobit/ir';
import { plainRegions } from '../../webgpu/src/wgsl/arrangement.ts';
import { paramsOf } from '../../webgpu/src/wgsl/params.ts';
import { toWgsl, WGSL_TARGET } from '../../webgpu/src/wgsl/shader.ts';
import { fromWgsl } from '../src/index.ts';

const scalarIn = (shape) => (shape.element ?? shape).slice(0, 3);

/**
 * A device that prints each kernel as WGSL, reads that text back, and has `engine` run what it
 * read. `texts` collects the shaders.
 */
export function throughText(engine, texts) {
  const shaders = new Map();
  let queue = Promise.resolve();
  const later = (work) => (queue = queue.then(work));

  async function dispatch({ kernel, count, buffers, uniforms }) {
    if (!shaders.has(kernel)) {
      const text = toWgsl(kernel);
      texts.add(text);
      shaders.set(kernel, fromWgsl(text, { file: kernel.name, dimensions: 1 }));
    }
    const regions = plainRegions(kernel);
    const layout = paramsOf(kernel, { regions });
    const params = new Uint32Array(layout.words);
    params[0] =
      typeof count === 'number'
        ? count
        : Math.min((await count.allocation.buffer.read(count.index, 1))[0], count.max);
    let next = 0;
    for (const { type, offset } of layout.uniforms)
      params.set(uniforms.subarray(next, (next += lanesOf(type))), offset);
    layout.lengths.forEach(({ offset }, slot) => (params[offset] = buffers[slot].length));

    const shader = shaders.get(kernel);
    const args = { params: params.buffer };
    for (const { name, group, binding, shape } of shader.bindings) {
      if (group === 1)
        args[name] = buffers[regions[binding].slots[0]].allocation.buffer.as(scalarIn(shape));
    }
    const size = shader.grid.workgroup[0];
    engine.run(shader, Math.ceil(params[0] / size) * size, args);
  }

  const COMMANDS = {
    dispatch,
    fill: ({ target, offset, words, value }) => engine.fill(target.buffer, value, offset, words),
    copy: ({ source, sourceOffset, target, offset, words }) =>
      engine.copy(source.buffer, target.buffer, { from: sourceOffset, to: offset, length: words }),
  };
  return {
    info: { ...engine.info, target: WGSL_TARGET },
    // Rounded up, as a shader sees only whole vectors.
    allocate: (words) => ({ words, buffer: engine.allocate('u32', words + 3) }),
    free: ({ buffer }) => void later(() => buffer.dispose()),
    write({ buffer }, offset, data) {
      const kept = data.slice();
      later(() => buffer.write(kept, offset));
    },
    read: ({ buffer }, offset, words) => later(() => buffer.read(offset, words)),
    submit(commands) {
      for (const command of commands) {
        const kept = { ...command, uniforms: command.uniforms?.slice() };
        later(() => COMMANDS[kept.kind](kept));
      }
    },
    finish: () => later(() => engine.finish()),
    dispose: () => queue,
  };
}
