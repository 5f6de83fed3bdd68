// Importing it installs the `'use kernel'` transform in Node. See docs/kernels.md#setting-up.
import { register } from '@isobit/transform/register';

register();
