/** The machine's own OpenGL ES, reached through EGL with no window system. */
import { UnavailableError } from '@isobit/ir';
import koffi from 'koffi';

/** It returns a number, a pointer, text or nothing, as its signature says. */
export type Native = <R = number>(...args: unknown[]) => R;

const C_TYPES: Record<string, string> = {
  v: 'void',
  i: 'int32_t',
  u: 'uint32_t',
  f: 'float',
  z: 'intptr_t',
  p: 'void *',
  s: 'const char *',
  S: 'const char **',
};

const EGL = {
  PLATFORM_DEVICE: 0x313f,
  OPENGL_ES_API: 0x30a0,
  CONTEXT_MAJOR_VERSION: 0x3098,
  NONE: 0x3038,
};
const MOST_DEVICES = 32;

let addressOf: ((name: string) => unknown) | undefined;

/** `signature` has a letter of `C_TYPES` for the result, then one for each parameter. */
export function native(name: string, signature: string): Native {
  try {
    addressOf ??= koffi.load('libEGL.so.1').func('void *eglGetProcAddress(const char *)');
  } catch (cause) {
    throw new UnavailableError('libEGL.so.1 did not load; on Debian, install libegl1', { cause });
  }
  const address = addressOf(name);
  if (!address) throw new UnavailableError(`EGL has no ${name}`);
  const [result, ...parameters] = [...signature].map((letter) => C_TYPES[letter]);
  const type = koffi.proto(result, parameters);
  return (...args) => koffi.call(address, type, ...args);
}

/** Makes a context current on the first device that gives one, and returns what destroys it. */
export function openContext(): () => void {
  const [devices, count] = [new BigInt64Array(MOST_DEVICES), new Int32Array(1)];
  native('eglQueryDevicesEXT', 'uipp')(MOST_DEVICES, devices, count);
  const makeCurrent = native('eglMakeCurrent', 'upppp');
  for (const device of devices.subarray(0, count[0])) {
    const display = native('eglGetPlatformDisplayEXT', 'puzp')(EGL.PLATFORM_DEVICE, device, null);
    if (!display || !native('eglInitialize', 'uppp')(display, null, null)) continue;
    native('eglBindAPI', 'uu')(EGL.OPENGL_ES_API);
    const attributes = Int32Array.of(EGL.CONTEXT_MAJOR_VERSION, 3, EGL.NONE);
    const context = native('eglCreateContext', 'ppppp')(display, null, null, attributes);
    if (!context || !makeCurrent(display, null, null, context)) continue;
    return () => {
      makeCurrent(display, null, null, null);
      native('eglDestroyContext', 'upp')(display, context);
    };
  }
  throw new UnavailableError(`none of EGL's ${count[0]} devices gave an OpenGL ES 3 context`);
}
