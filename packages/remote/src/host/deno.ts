import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UnavailableError, type Device, type DeviceOptions } from '@isobit/ir';
import { findExecutable } from './find-executable.ts';
import { launch } from './launch.ts';
import { openRemoteDevice } from './remote-device.ts';

export interface DenoDeviceOptions extends DeviceOptions {
  /** The executable, `deno` on the `PATH` by default, and further environment variables. */
  readonly deno?: { readonly path?: string; readonly env?: Record<string, string> };
}

/** A WebGPU device in a Deno process, whose shader compiler is naga and not Tint. */
export async function createDenoDevice({
  deno,
  ...options
}: DenoDeviceOptions = {}): Promise<Device> {
  const name = deno?.path ?? 'deno';
  const program = findExecutable([name]);
  if (!program) throw new UnavailableError(`"${name}" was not found; install Deno 2`);
  const channel = await launch(`Deno (${program})`, (address, folder, script) => {
    const path = join(folder, 'device-page.mjs');
    writeFileSync(path, script);
    return {
      program,
      env: {
        DENO_DIR: folder,
        DENO_NO_UPDATE_CHECK: '1',
        NO_COLOR: '1',
        ...deno?.env,
        ISOBIT_ADDRESS: address,
      },
      args: [
        'run',
        '--unstable-webgpu',
        '--no-config',
        '--no-npm',
        `--allow-net=${new URL(address).host}`,
        '--allow-env=ISOBIT_ADDRESS',
        path,
      ],
    };
  });
  return openRemoteDevice(channel, 'webgpu', options);
}
