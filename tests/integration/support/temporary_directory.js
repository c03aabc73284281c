import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const directories = [];
process.on('exit', () => {
  for (const directory of directories) directory.remove();
});

/** Returns the path of a new directory, which is removed when this process exits. */
export function createTemporaryDirectory(name) {
  const directory = mkdtempDisposableSync(join(tmpdir(), `quadscope-${name}-`));
  directories.push(directory);
  return directory.path;
}
