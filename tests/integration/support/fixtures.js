import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from './client.js';
import { startServerBehindEdge } from './cluster.js';
import { startServer } from './server.js';

export const TOKEN = 'the-main-token';
export const tokenArgs = ['--token', TOKEN];

export const isThroughEdge = process.env.QUADSCOPE_THROUGH_EDGE === '1';

/** Defines a test with its own server. Clients from `open` are closed when the test ends. */
export function serverTest(name, args, body) {
  defineServerTest(name, false, args, body);
}

/** Like `serverTest`, for behavior that only an origin has. Skipped under QUADSCOPE_THROUGH_EDGE=1. */
export function originTest(name, args, body) {
  defineServerTest(name, isThroughEdge && 'it tests the origin alone', args, body);
}

function defineServerTest(name, skip, args, body) {
  test(name, { timeout: 180_000, skip }, async (t) => {
    const server = await (isThroughEdge ? startServerBehindEdge : startServer)(args);
    const clients = [];
    const open = async (options) => {
      const client = await Client.open(server, options);
      clients.push(client);
      return client;
    };
    try {
      await body({ server, open, t });
    } catch (error) {
      t.diagnostic(`the server's log:\n${server.getLog().slice(-4000)}`);
      throw error;
    } finally {
      for (const client of clients) client.close();
      await server.stop();
    }
  });
}

export function assertRpcError(promise, expectedCode, messagePattern = /./) {
  return assert.rejects(promise, (error) => {
    assert.equal(error.code, expectedCode, error.message);
    assert.match(error.message, messagePattern);
    return true;
  });
}

export const getLinkToken = (link) => new URLSearchParams(new URL(link).hash.slice(1)).get('token');

export const serializeCall = (method, params, id = 1) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
