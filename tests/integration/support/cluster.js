// A real NATS server in its default configuration, with an origin and edges on it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { startBrokerProxy } from './broker_proxy.js';
import { Client } from './client.js';
import { startBalancer } from './nginx.js';
import { findFreePort, isListening } from './ports.js';
import { spawnManaged, startServer } from './server.js';
import { waitUntil } from './wait.js';

export async function startBroker(args = [], port = undefined) {
  port ??= await findFreePort();
  const child = spawnManaged('nats-server', ['--addr', '127.0.0.1', '--port', `${port}`, ...args], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
    stdio: 'ignore',
  });
  const exit = once(child, 'exit');
  await waitUntil(() => isListening(port));
  return {
    url: `nats://127.0.0.1:${port}`,
    port,
    pid: child.pid,
    async stop() {
      child.kill('SIGKILL');
      await exit;
    },
  };
}

export const startOrigin = (broker, args = [], options = {}) => startServer(['--nats', broker.url, ...args], options);

export const startEdge = (broker, args = [], options = {}) =>
  startServer(['--nats', broker.url, ...args], { ...options, command: 'edge' });

export const waitUntilHealthy = (edge) => waitUntil(async () => (await fetch(`${edge.url}healthz`)).ok);

/** Each resource that `body` starts through its first argument is stopped when the test ends, in reverse order. */
export function clusterTest(name, body) {
  test(name, { timeout: 180_000 }, async (t) => {
    const resources = [];
    const withCleanup =
      (start) =>
      async (...args) => {
        const resource = await start(...args);
        resources.push(resource);
        const kill = () => resources.splice(resources.indexOf(resource), 1)[0].stop('SIGKILL');
        return Object.assign(resource, { kill });
      };
    const factories = {
      broker: startBroker,
      origin: startOrigin,
      edge: startEdge,
      balancer: startBalancer,
      proxy: startBrokerProxy,
      client: Client.open,
    };
    try {
      await body(Object.fromEntries(Object.entries(factories).map(([kind, start]) => [kind, withCleanup(start)])), t);
    } finally {
      const stopResults = await Promise.allSettled(
        resources.reverse().map((resource) => resource.stop?.() ?? resource.close()),
      );
      assert.deepEqual(
        stopResults.filter((result) => result.reason),
        [],
      );
    }
  });
}

const NETWORK_OPTIONS = ['--host', '--allow-host', '--public-url'];
const ORIGIN_METRICS = /^(rooms|tick_|encode_)/;

/** Starts a broker, an origin and an edge, which together replace `quadscope serve` with `args`. */
export async function startServerBehindEdge(args) {
  const broker = await startBroker();
  const networkArgs = args.filter((_, index) =>
    [args[index], args[index - 1]].some((arg) => NETWORK_OPTIONS.includes(arg)),
  );
  // `serve` grants control to loopback clients, but an origin grants none to an edge's, so it needs --open-control.
  const isOpen =
    networkArgs.length === 0 && !args.some((arg) => ['--token', '--private', '--open-control'].includes(arg));
  const origin = await startOrigin(broker, isOpen ? [...args, '--open-control'] : args);
  const edge = await startEdge(broker, networkArgs);
  return {
    ...edge,
    firstLine: origin.firstLine,
    link: new URL(origin.link.hash, edge.link),
    getLog: () => origin.getLog() + edge.getLog(),
    getMetric: (name, token) => (ORIGIN_METRICS.test(name) ? origin : edge).getMetric(name, token),
    async stop(signal) {
      try {
        await edge.stop(signal);
      } finally {
        await origin.stop(signal).finally(broker.stop);
      }
    },
  };
}
