/** Counts what any entrant asks of WebGPU. Unlike a software driver's time, that carries over to hardware. */
export interface Traffic {
  readonly passes: number;
  /** Of the storage buffers that each pass binds. */
  readonly bytes: number;
}

const groupBytes = new WeakMap<GPUBindGroup, number>();

function storageBytesOf({ resource }: GPUBindGroupEntry): number {
  const binding = resource instanceof GPUBuffer ? { buffer: resource } : resource;
  const { buffer, offset = 0, size } = binding as GPUBufferBinding;
  return buffer?.usage & GPUBufferUsage.STORAGE ? (size ?? buffer.size - offset) : 0;
}

/** Bind groups are reused, so they must be watched from the start. */
export function watchBindGroups(): void {
  const { createBindGroup } = GPUDevice.prototype;
  GPUDevice.prototype.createBindGroup = function (descriptor) {
    const group = createBindGroup.call(this, descriptor);
    const sizes = Array.from(descriptor.entries, storageBytesOf);
    groupBytes.set(
      group,
      sizes.reduce((a, b) => a + b, 0),
    );
    return group;
  };
}

/** Passes are watched only during `work`, so that no timed run pays for it. */
export async function trafficOf(work: () => unknown): Promise<Traffic> {
  const { prototype } = GPUComputePassEncoder;
  const { setBindGroup, dispatchWorkgroups } = prototype;
  const [bound, traffic] = [[] as number[], { passes: 0, bytes: 0 }];
  Object.assign(prototype, {
    setBindGroup(...args: [number, GPUBindGroup]) {
      bound[args[0]] = groupBytes.get(args[1])!;
      setBindGroup.apply(this, args as never);
    },
    dispatchWorkgroups(...args: [number]) {
      traffic.passes++;
      for (const bytes of bound) traffic.bytes += bytes;
      dispatchWorkgroups.apply(this, args);
    },
  });
  try {
    await work();
  } finally {
    Object.assign(prototype, { setBindGroup, dispatchWorkgroups });
  }
  return traffic;
}
