// Importing it installs that `navigator.gpu`. See docs/webgpu-api.md#installing-it.
import { installAtOnce } from '@isobit/polyfill';

installAtOnce();
