/**
 * Dawn waits for its device by polling from `setImmediate`, which keeps a core busy while a software
 * driver needs it. Preloaded in tests, this makes the polls a millisecond apart.
 */
const isFromNativeModule = (callback) =>
  callback?.name === '' && String(callback).includes('[native code]');

globalThis.setImmediate = new Proxy(setImmediate, {
  apply: (original, _, [callback, ...rest]) =>
    isFromNativeModule(callback) ? setTimeout(callback, 1, ...rest) : original(callback, ...rest),
});
