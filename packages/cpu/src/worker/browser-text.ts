/** A script that runs `browser.ts`. The package's build puts the whole of that here. */
export default `importScripts(${JSON.stringify(new URL('../../dist/cpu-worker.js', import.meta.url))})`;
