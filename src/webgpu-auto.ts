import { installAtOnce } from '@isobit/polyfill';

installAtOnce();
