import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertRpcError, serverTest, TOKEN } from './support/fixtures.js';
import { findFreePort } from './support/ports.js';
import { runQuadscope, startServer } from './support/server.js';

const splitLines = ({ stdout }) => stdout.trim().split('\n');

test('a usage error exits with status 2 and names the allowed values', async () => {
  for (const [args, message, env] of [
    [[], /serve[\s\S]*ctl[\s\S]*loadtest/],
    ['srve', /srve/],
    ['serve --port 70000', /--port: must be a whole number from 0 to 65535, got 70000/],
    ['serve', /--port.* got http/, { QUADSCOPE_PORT: 'http' }],
    ['serve --threads 0', /--threads.* got 0/],
    ['serve --scene lines', /one of points.* got "lines"/],
    ['serve --set capacity=0', /capacity must be a whole number from 1 to 1024, got 0/],
    ['serve --set capacity', /name=value, got "capacity"/],
    ['serve --public-url example.org', /--public-url must be an http or https URL/],
    ['serve --allow-host http://a/', /--allow-host must be a host name/],
    ['serve --watch-token x', /needs --private/],
    [['serve', '--token', ''], /--token: must not be empty/],
    ['ctl', /method is required/],
    ['ctl --url nowhere stats.get', /--url must be/],
    ['ctl params.set count', /name=value/],
    ['ctl sweep', /sweep needs values/],
    ['loadtest --slow nan', /--slow: must be a number from 0 to 1, got nan/],
  ]) {
    const { status, stdout, stderr } = await runQuadscope(Array.isArray(args) ? args : args.split(' '), env);
    assert.deepEqual([status, stdout], [2, ''], `${args}`);
    assert.match(stderr, message);
  }
});

serverTest('the error for a port in use names the port and the option', [], async ({ server }) => {
  const { status, stderr } = await runQuadscope(['serve', '--port', `${server.port}`]);
  assert.equal(status, 1);
  assert.match(stderr, new RegExp(`^quadscope: port ${server.port} is already in use; choose another with --port`));
});

test('serve reads its options from the environment, and flags take precedence', async () => {
  const env = { QUADSCOPE_SET: 'count=33 index=grid,seed=4', QUADSCOPE_TOKEN: 'other', QUADSCOPE_PRIVATE: '0' };
  const server = await startServer(['--token', TOKEN], { env });
  try {
    const { count, index, seed } = (await server.rpc('room.describe')).params;
    assert.deepEqual([count, index, seed], [33, 'grid', 4]);
    await assertRpcError(server.rpc('sim.pause', {}, { token: 'other' }), -32001);
  } finally {
    await server.stop();
  }
});

serverTest('ctl reads the token from a flag, the environment or the URL', ['--token', TOKEN], async ({ server }) => {
  const runCtl = (args, env) => runQuadscope(['ctl', '--url', server.url, ...args.split(' ')], env);
  const { params } = JSON.parse((await runCtl(`params.set count=12 index=scan query=false --token ${TOKEN}`)).stdout);
  assert.deepEqual([params.count, params.index, params.query], [12, 'scan', false]);
  assert.equal(JSON.parse((await runCtl('query.box box=[0,0,1,1]')).stdout).found, 12);
  assert.equal((await runCtl('sim.pause', { QUADSCOPE_TOKEN: TOKEN })).status, 0);
  assert.equal((await runQuadscope(['ctl', '--url', `${server.url}#token=${TOKEN}`, 'sim.pause'])).status, 0);
  for (const [failingRun, message] of [
    [runCtl('sim.pause'), /needs control[\s\S]*--token/],
    [runCtl('--room gone stats.get'), /no such room/],
    [
      runQuadscope(['ctl', '--url', `http://127.0.0.1:${await findFreePort()}`, 'stats.get']),
      /can't connect to 127.0.0.1/,
    ],
  ]) {
    const { status, stdout, stderr } = await failingRun;
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, message);
  }
});

serverTest('ctl watch prints JSON lines or CSV', [], async ({ server }) => {
  const watchArgs = ['ctl', '--url', server.url, 'watch', '--hz', '30', '--lines', '3'];
  assert.deepEqual(
    splitLines(await runQuadscope(watchArgs)).map((line) => JSON.parse(line).count),
    [260, 260, 260],
  );
  const [header, ...rows] = splitLines(await runQuadscope([...watchArgs, '--csv'])).map((line) => line.split(','));
  assert.deepEqual(
    rows.map((row) => row[header.indexOf('count')]),
    ['260', '260', '260'],
  );
});

serverTest('ctl sweep compares values at one tick, and restores the room', [], async ({ server }) => {
  const runSweep = (...values) => runQuadscope(['ctl', '--url', server.url, 'sweep', ...values]);
  const before = await server.rpc('room.describe');
  const rows = splitLines(await runSweep('index=quadtree,scan', 'capacity=1,8')).map((line) => JSON.parse(line));
  assert.deepEqual(
    rows.map((row) => `${row.index} ${row.capacity}`),
    ['quadtree 1', 'quadtree 8', 'scan 1', 'scan 8'],
  );
  assert.equal(new Set(rows.map((row) => `${row.tick} ${row.found}`)).size, 1);
  assert.ok(rows[0].leaves > rows[1].leaves && rows[0].checked <= rows[1].checked && rows[2].checked === 260);
  assert.equal((await runSweep('capacity=2,0')).status, 1);
  const after = await server.rpc('room.describe');
  assert.deepEqual([after.params, after.paused], [before.params, false]);
});

serverTest('loadtest measures real viewers, and thresholds determine its exit status', [], async ({ server }) => {
  const runLoadTest = (args) => runQuadscope(['loadtest', '--url', server.url, ...args.split(' ')]);
  const [passingRun, belowThresholdRun, missingRoomRun] = await Promise.all([
    runLoadTest('--viewers 8 --seconds 2 --slow 0.25 --min-fps 0.1 --max-age-ms 60000 --json'),
    runLoadTest('--viewers 2 --seconds 1 --fps 5 --min-fps 30 --max-age-ms 0'),
    runLoadTest('--viewers 3 --room gone --json'),
  ]);
  const report = JSON.parse(passingRun.stdout);
  assert.deepEqual([passingRun.status, report.connected, report.errors, report.slow.viewers], [0, 8, 0, 2]);
  assert.ok(report.slow.fps.p50 <= 6.5 && report.slow.age_ms.p50 >= 166);
  assert.ok(report.fps.min <= report.fps.p50 && report.age_ms.p50 <= report.age_ms.p99);
  assert.ok(report.bytes_per_second > 6 * 400 * report.fps.min && report.generator_cpu >= 0);
  assert.match(passingRun.stderr, /1 of 2 s: 8 viewers/);

  assert.equal(belowThresholdRun.status, 1);
  assert.match(belowThresholdRun.stdout, /connected +2 of 2/);
  assert.match(belowThresholdRun.stderr, /below --min-fps 30[\s\S]*misses --max-age-ms 0/);
  assert.deepEqual([missingRoomRun.status, JSON.parse(missingRoomRun.stdout).errors], [1, 3]);
});
