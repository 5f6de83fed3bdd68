/** A script that runs `node.ts`. The package's build puts the whole of that here. */
export default `import(${JSON.stringify(new URL('../../dist/cpu-worker-node.js', import.meta.url))})`;
