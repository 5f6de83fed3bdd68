#!/usr/bin/env node
import { guardStandardStreams } from './output-file.ts';
import { runProgram } from './program.ts';

guardStandardStreams();
await runProgram(process.argv.slice(2));
