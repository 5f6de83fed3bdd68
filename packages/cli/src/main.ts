#!/usr/bin/env node
import { guardStandardStreams } from './output-file.ts';
import { runCommandLine } from './command-line.ts';

guardStandardStreams();
await runCommandLine(process.argv.slice(2));
