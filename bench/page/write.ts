/** Rewrites what the docs quote from `bench/results`. */
import { writeFileSync } from 'node:fs';
import { loadResults } from '../results.ts';
import { generatedFiles } from './files.ts';

for (const [path, text] of await generatedFiles(loadResults())) writeFileSync(path, text);
