import { dirname, join } from 'node:path';
import { autoType, csvParse } from 'd3-dsv';
import { binaryPath, runOrThrow } from '../../integration/support/server.js';

export async function measureLibrary() {
  const stdout = await runOrThrow(join(dirname(binaryPath), 'spatial_bench'), ['--only', 'scaling']);

  return csvParse(stdout, autoType);
}
