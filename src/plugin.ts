export { plugin as default, type KernelPlugin } from '@isobit/transform/plugin';
