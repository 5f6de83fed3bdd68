/** The platform's own WebGPU. Where `isobit/webgpu` stands in its place, that says what it replaced. */
export function nativeGpu(): GPU | false | undefined {
  const gpu: (GPU & { isobitReplaces?: GPU | false }) | undefined = globalThis.navigator?.gpu;
  return gpu?.isobitReplaces ?? gpu;
}
