import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { assertRpcError } from './support/fixtures.js';
import { binaryPath, repositoryRoot, runOrThrow, runQuadscope, startServer } from './support/server.js';
import { createTemporaryDirectory } from './support/temporary_directory.js';

const readOutput = (command, ...args) => runOrThrow(command, args);

const readHelp = async (...command) => (await runQuadscope([...command, '--help'])).stdout;
const readText = (path) => readFileSync(path, 'utf8');
const skip = !(binaryPath.endsWith('/release/bin/quadscope') && existsSync('/etc/debian_version'));

test('the Debian packages', { skip: skip && 'they are made of the release build, on Debian' }, async (t) => {
  const directory = createTemporaryDirectory('package');
  const config = binaryPath.replace(/bin\/quadscope$/, 'CPackConfig.cmake');
  await readOutput('cpack', '--config', config, '-B', directory, '-D', 'CPACK_DEBIAN_COMPRESSION_TYPE=gzip');
  const debs = readdirSync(directory).filter((name) => name.endsWith('.deb'));
  const readControlField = (name, key) =>
    readOutput('dpkg-deb', '-f', `${directory}/${debs.find((deb) => deb.startsWith(name))}`, key);
  const extractedRoot = `${directory}/files`;
  for (const deb of debs) await readOutput('dpkg-deb', '-x', `${directory}/${deb}`, extractedRoot);

  await t.test('contain the program and the library, and declare their dependencies', async () => {
    const version = await readOutput(`${extractedRoot}/usr/bin/quadscope`, '--version');
    assert.equal(version, `quadscope ${await readControlField('quadscope_', 'Version')}`);
    assert.match(await readControlField('quadscope_', 'Depends'), /libhwy1.*libtbb12/);
    assert.match(await readControlField('libquadscope-dev_', 'Depends'), /libhwy-dev.*libtbb-dev/);
    assert.match(readText(`${extractedRoot}/usr/include/quadscope/point_tree.hpp`), /namespace quadscope/);
  });

  await t.test("run on their own C++ runtime, whatever the system's version is", async () => {
    const program = `${extractedRoot}/usr/bin/quadscope`;
    const readSearchPaths = async (path) =>
      [...(await readOutput('readelf', '--dynamic', path)).matchAll(/\((RPATH|RUNPATH)\).*\[(.*)\]/g)].map(
        ([, tag, value]) => `${tag}=${value}`,
      );
    assert.deepEqual(await readSearchPaths(program), ['RUNPATH=$ORIGIN/../lib/quadscope']);

    const resolved = await readOutput('env', '-u', 'LD_LIBRARY_PATH', 'ldd', program);
    assert.doesNotMatch(resolved, /not found/);
    const resolvedPaths = Object.fromEntries([...resolved.matchAll(/(\S+) => (\S+)/g)].map((match) => match.slice(1)));
    for (const soname of ['libstdc++.so.6', 'libgcc_s.so.1']) {
      const path = `${extractedRoot}/usr/lib/quadscope/${soname}`;
      assert.equal(realpathSync(resolvedPaths[soname]), realpathSync(path));
      assert.deepEqual(await readSearchPaths(path), []);
      assert.doesNotMatch(await readOutput('readelf', '--sections', '--wide', path), /\.debug_info|\.symtab/);
    }
    assert.doesNotMatch(await readControlField('quadscope_', 'Depends'), /libstdc\+\+/);
    assert.match(readText(`${extractedRoot}/usr/share/doc/quadscope/copyright`), /GCC RUNTIME LIBRARY EXCEPTION/);
  });

  await t.test('have a manual page with every command, option and variable', async () => {
    const page = `${gunzipSync(readFileSync(`${extractedRoot}/usr/share/man/man1/quadscope.1.gz`))}`.replaceAll(
      '\\-',
      '-',
    );
    const commands = (await readHelp()).split('Subcommands:')[1].match(/(?<=^ {2})\w+/gm);
    assert.ok(commands.includes('serve'));
    for (const command of commands) {
      const section = page.split(/^\.S[SH] /m).find((text) => text.startsWith(`quadscope ${command} `));
      for (const name of (await readHelp(command)).match(/(?<=^ {2})--[\w-]+|QUADSCOPE_\w+/gm)) {
        assert.ok(section.includes(`\\fB${name}\\fR`), `${command} ${name}`);
      }
    }
  });

  await t.test("include the copyright notice of each of the page's libraries", () => {
    const copyright = readText(`${extractedRoot}/usr/share/doc/quadscope/copyright`);
    const { esbuild, typescript, ...bundled } = JSON.parse(readText(`${repositoryRoot}package.json`)).dependencies;
    for (const name of Object.keys(bundled)) {
      const [holder] = readText(`${repositoryRoot}node_modules/${name}/LICENSE`).match(/(?<=^Copyright \S+ ).+/m);
      assert.ok(copyright.includes(holder), holder);
    }
  });

  await t.test("make the service's options readable only by root, and list only existing ones", async () => {
    const path = `${extractedRoot}/etc/default/quadscope`;
    assert.equal(statSync(path).mode & 0o777, 0o600);
    const knownVariables = [...(await readHelp('serve')).match(/QUADSCOPE_\w+/g), 'QUADSCOPE_COMMAND'];
    for (const name of readText(path).match(/QUADSCOPE_\w+/g)) assert.ok(knownVariables.includes(name), name);
  });

  await t.test('have a service that requires the token of its link, which is not logged', async () => {
    const settings = readText(`${extractedRoot}/lib/systemd/system/quadscope.service`).match(/(?<=^Environment=).+/gm);
    const env = Object.fromEntries(settings.map((setting) => setting.split('=')));
    const server = await startServer([], { env, command: env.QUADSCOPE_COMMAND });
    try {
      const token = server.link.hash.replace('#token=', '');
      await assertRpcError(server.rpc('sim.pause'), -32001);
      await server.rpc('sim.pause', {}, { token });
      assert.ok(!server.getLog().includes(token));
    } finally {
      await server.stop();
    }
  });
});
