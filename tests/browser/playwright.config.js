import { defineConfig } from '@playwright/test';
import { findProgram, launchOptions, screens } from './support/chromium.js';

// The full browser builds a window and its toolbar for each page, which costs more than most tests do.
const executablePath = findProgram('chromium-headless-shell', 'chromium', 'chromium-browser');

export default defineConfig({
  testDir: '.',
  outputDir: '../../test-results',
  workers: 1,
  forbidOnly: true,
  reporter: 'list',
  timeout: 120_000,
  expect: { timeout: 15_000 },
  use: { launchOptions: { ...launchOptions, executablePath }, locale: 'en-US', ...screens.desktop },
});
