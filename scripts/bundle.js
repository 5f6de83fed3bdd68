// Builds what the current folder's tsdown.config.ts describes. tsdown's own command warns on Node 20.
import { build } from 'tsdown';

await build({ logLevel: 'error' });
