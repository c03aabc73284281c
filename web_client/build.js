// Usage: node web_client/build.js OUTDIR
// Writes the page into OUTDIR as flat files, each also as NAME.gz. It replaces an earlier bundle there, and changes no
// other file: if one has the name of an output file, it exits with status 1 before writing anything.
import { globSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { gunzipSync, gzipSync } from 'node:zlib';
import { build } from 'esbuild';

function parseOutputDirectory() {
  try {
    const { positionals } = parseArgs({ allowPositionals: true });
    if (positionals.length === 1) return resolve(positionals[0]);
  } catch (error) {
    console.error(error.message);
  }
  console.error('usage: node web_client/build.js OUTDIR');
  process.exit(2);
}

const outdir = parseOutputDirectory();

const getFileStatus = (name) => lstatSync(join(outdir, name), { throwIfNoEntry: false });

/** Undefined unless `name` is a regular file in `outdir`. */
const readRegularFile = (name) => (getFileStatus(name)?.isFile() ? readFileSync(join(outdir, name)) : undefined);

/** Undefined unless NAME.gz decompresses to the file's contents, which an edit of either one breaks. */
function readUnmodifiedOutput(name) {
  try {
    const contents = readRegularFile(name);
    return contents?.equals(gunzipSync(readRegularFile(`${name}.gz`))) ? contents.toString() : undefined;
  } catch {
    return undefined;
  }
}

/** The files of an earlier bundle in `outdir`: this page's index.html and all that it references, transitively. */
function findEarlierBundle() {
  if (!readUnmodifiedOutput('index.html')?.includes('<title>quadscope</title>')) return [];
  const bundleNames = [];
  // Iterating a Set also visits the entries that are added meanwhile.
  const referencedNames = new Set(['index.html']);
  for (const name of referencedNames) {
    const contents = readUnmodifiedOutput(name);
    if (contents === undefined) continue;
    bundleNames.push(name, `${name}.gz`);
    const referencePattern = name === 'index.html' ? /(?:src|href)="([\w.]+)"/g : /"\.\/(\w+-\w{8}\.js)"/g;
    for (const [, referencedName] of contents.matchAll(referencePattern)) referencedNames.add(referencedName);
  }
  return bundleNames;
}

/** Expands a CSS `@import` with `*` to all matching files, so that a scene's style sheet needs no registration. */
const cssGlobPlugin = {
  name: 'css-glob',
  setup(bundler) {
    bundler.onResolve({ filter: /\*.*\.css$/ }, ({ path, resolveDir }) => ({
      path,
      namespace: 'css-glob',
      pluginData: resolveDir,
    }));
    bundler.onLoad({ filter: /./, namespace: 'css-glob' }, ({ path, pluginData: resolveDir }) => {
      const imports = globSync(path, { cwd: resolveDir }).map((match) => `@import ${JSON.stringify(match)};`);
      return { contents: imports.sort().join('\n'), loader: 'css', resolveDir };
    });
  },
};

const { outputFiles } = await build({
  absWorkingDir: dirname(fileURLToPath(import.meta.url)),
  entryPoints: {
    index: 'index.html',
    icon: 'icon.svg',
    main: 'src/app/main.ts',
    style: 'styles/style.css',
  },
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir,
  write: false,
  bundle: true,
  splitting: true,
  // esbuild makes a chunk for each set of lazy views that share a file, which would cut the first load into a dozen
  // requests. With main.ts as an import of every view, all that it needs is shared by all, and stays one chunk.
  inject: ['src/app/main.ts'],
  plugins: [cssGlobPlugin],
  minify: true,
  format: 'esm',
  charset: 'utf8',
  target: ['es2022', 'safari15.4'],
  logLevel: 'warning',
});

const outputs = new Map();
for (const { path, contents } of outputFiles) {
  outputs.set(basename(path), contents).set(`${basename(path)}.gz`, gzipSync(contents, { level: 9 }));
}

const earlierNames = findEarlierBundle();
const conflictingNames = [...outputs]
  .filter(([name]) => getFileStatus(name) && !earlierNames.includes(name))
  .filter(([name, contents]) => !readRegularFile(name)?.equals(contents))
  .map(([name]) => name);
if (conflictingNames.length) {
  console.error(
    `${outdir} has files that are not part of an earlier bundle and would be overwritten: ` +
      `${conflictingNames.join(', ')}. Nothing was changed. Move them, or give another OUTDIR.`,
  );
  process.exit(1);
}

mkdirSync(outdir, { recursive: true });
for (const name of earlierNames) rmSync(join(outdir, name));
for (const [name, contents] of outputs) writeFileSync(join(outdir, name), contents);
