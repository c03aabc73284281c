import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after, before, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';

const script = fileURLToPath(new URL('../../../web_client/build.js', import.meta.url));
const temporaryRoot = mkdtempSync(join(tmpdir(), 'quadscope-bundle-'));
const bundleDirectory = join(temporaryRoot, 'not', 'yet', 'created');

const runBuild = (outdir, cwd = temporaryRoot) =>
  spawnSync(process.execPath, [script, outdir], { cwd, encoding: 'utf8' });

function writeFiles(directory, files) {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), contents);
  }
}

/** Maps the relative path of each file to its contents, with one character for each byte. */
function readFiles(directory) {
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true }).filter(
    (entry) => !entry.isDirectory(),
  );
  const paths = entries.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [path.slice(directory.length + 1), readFileSync(path, 'latin1')]));
}

const withGzip = (name, contents) => ({ [name]: contents, [`${name}.gz`]: gzipSync(contents, { level: 9 }) });

function createDirectory(files, { withBundle = false } = {}) {
  const directory = mkdtempSync(join(temporaryRoot, 'outdir-'));
  if (withBundle) cpSync(bundleDirectory, directory, { recursive: true });
  writeFiles(directory, files);
  return directory;
}

function assertBuildRejected(directory, conflictingName) {
  const expected = readFiles(directory);
  const { status, stderr } = runBuild(directory);
  assert.equal(status, 1);
  assert.ok(stderr.includes(conflictingName), stderr);
  assert.deepEqual(readFiles(directory), expected);
}

before(() => assert.equal(runBuild(bundleDirectory).status, 0));
after(() => rmSync(temporaryRoot, { recursive: true }));

test('a build into "." keeps the files that are there', () => {
  const directory = createDirectory({ 'notes.txt': 'a', '.git/HEAD': 'b', ...withGzip('chunk-AAAAAAAA.js', 'c') });
  const expected = { ...readFiles(directory), ...readFiles(bundleDirectory) };
  assert.equal(runBuild('.', directory).status, 0);
  assert.deepEqual(readFiles(directory), expected);
});

test('a rebuild removes the stale chunks of the earlier bundle, and nothing else', () => {
  const main = readFileSync(join(bundleDirectory, 'main.js'), 'utf8');
  const files = {
    ...withGzip('main.js', `${main}import("./view-AAAAAAAA.js");`),
    ...withGzip('view-AAAAAAAA.js', 'import"./chunk-BBBBBBBB.js";'),
    ...withGzip('chunk-BBBBBBBB.js', ''),
    'notes.txt': 'a',
  };
  const directory = createDirectory(files, { withBundle: true });
  assert.equal(runBuild(directory).status, 0);
  assert.deepEqual(readFiles(directory), { ...readFiles(bundleDirectory), 'notes.txt': 'a' });
});

test("another site's index.html is not overwritten", () => {
  assertBuildRejected(createDirectory(withGzip('index.html', '<title>another site</title>')), 'index.html');
});

test('an edited file of the earlier bundle is not overwritten', () => {
  assertBuildRejected(createDirectory({ 'style.css': 'body {}' }, { withBundle: true }), 'style.css');
});

test('the target of a symbolic link is not overwritten', () => {
  const directory = createDirectory({ 'target.js': 'a' });
  symlinkSync('target.js', join(directory, 'main.js'));
  assertBuildRejected(directory, 'main.js');
});
