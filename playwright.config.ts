import { findBrowser } from '@isobit/remote';
import { defineConfig } from '@playwright/test';
import { browserFlags } from './test/browser/flags.ts';

export default defineConfig({
  testDir: 'test/browser',
  testMatch: '*.spec.ts',
  // It empties this folder as it starts, and other tests keep files beside it.
  outputDir: 'test-results/browser',
  timeout: 180_000,
  workers: 2,
  reporter: 'list',
  forbidOnly: true,
  use: { launchOptions: { executablePath: findBrowser(), args: browserFlags } },
});
