import type * as Parser from '@babel/parser';
import { createRequire } from 'node:module';

/** Loaded on first use, so that a program with no marked function never pays for it. */
export const loadParser = (): typeof Parser => createRequire(import.meta.url)('@babel/parser');
