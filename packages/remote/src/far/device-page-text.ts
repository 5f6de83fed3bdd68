import { readFileSync } from 'node:fs';

/** The bundle of `device-page.ts`. The package's build puts the whole of that here. */
export default readFileSync(new URL('../../dist/device-page.js', import.meta.url), 'utf8');
