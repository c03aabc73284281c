// Real nginx with the shipped examples, changed only in their addresses and certificate.

import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { createCertificate } from './certificate.js';
import { findFreePort, isListening } from './ports.js';
import { repositoryRoot, spawnManaged } from './server.js';
import { waitUntil } from './wait.js';

export function startNginx(server, port) {
  const renderSite = (directory, listenPort) =>
    readFileSync(`${repositoryRoot}docker/nginx.conf`, 'utf8')
      .replace('listen 443', `listen 127.0.0.1:${listenPort}`)
      .replace('127.0.0.1:8080', `127.0.0.1:${server.port}`)
      .replaceAll('/etc/ssl/quadscope', directory);
  return runNginx(renderSite, port);
}

/** Starts the load balancer of compose.edges.yaml, from the contents of its `http` block. */
export async function startBalancer(edges) {
  const renderSite = (_directory, port) =>
    readFileSync(`${repositoryRoot}docker/nginx-edges.conf`, 'utf8')
      .replace(/[\s\S]*access_log off;([\s\S]*)}/, '$1')
      .replace('listen 8080', `listen 127.0.0.1:${port}`)
      .replace(/edge-(\d):8080/g, (_, edgeNumber) => `127.0.0.1:${edges[edgeNumber - 1].port}`);
  const proxy = await runNginx(renderSite);
  return { ...proxy, url: `http://127.0.0.1:${proxy.port}/` };
}

/** Starts a proxy that is configured with nothing but `proxy_pass`. */
export function startBareProxy(server) {
  return runNginx(
    (_directory, port) => `server { listen 127.0.0.1:${port}; location / { proxy_pass ${server.url}; } }`,
  );
}

async function runNginx(renderSite, port) {
  port ??= await findFreePort();
  const directory = mkdtempSync(`${tmpdir()}/quadscope-nginx-`);
  const { certificateFile } = createCertificate(directory);
  const temporaryPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  writeFileSync(
    `${directory}/nginx.conf`,
    `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${temporaryPaths.join(' ')}\n${renderSite(directory, port)} }`,
  );
  const child = spawnManaged('nginx', ['-p', directory, '-c', 'nginx.conf', '-e', 'stderr'], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exit = once(child, 'exit');
  await waitUntil(() => isListening(port));
  return {
    url: `https://127.0.0.1:${port}/quadscope/`,
    port,
    certificateFile,
    ca: readFileSync(certificateFile),
    async stop() {
      child.kill();
      await exit;
      rmSync(directory, { recursive: true });
    },
  };
}
