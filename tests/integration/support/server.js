// Runs the real binary.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const repositoryRoot = fileURLToPath(new URL('../../../', import.meta.url));
export const binaryPath = process.env.QUADSCOPE_BINARY ?? `${repositoryRoot}build/release/bin/quadscope`;

const childProcesses = new Set();
process.on('exit', () => {
  for (const child of childProcesses) child.kill('SIGKILL');
});

/** Spawns a child process, which is killed when this process exits. */
export function spawnManaged(command, args, options) {
  const child = spawn(command, args, options);
  childProcesses.add(child);
  child.on('exit', () => childProcesses.delete(child));
  return child;
}

/** Resolves with the exit status and output of `command`, also if the status is not 0. */
export function runProgram(command, args, env = {}) {
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...env }, maxBuffer: 1 << 28, cwd: repositoryRoot };
    execFile(command, args, options, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
  });
}

/** Resolves with the standard output of `command`. Throws unless it exits with status 0. */
export async function runOrThrow(command, args) {
  const { status, stdout, stderr } = await runProgram(command, args);
  if (status !== 0) throw new Error(`${command} exited with status ${status}:\n${stdout}${stderr}`);
  return stdout;
}

export const runQuadscope = (args, env) => runProgram(binaryPath, args, env);

export function unwrapResult(reply) {
  if (reply.error) throw Object.assign(new Error(reply.error.message), { code: reply.error.code });
  return reply.result;
}

/** Reads the memory sizes, in bytes, and the CPU time of process `pid` from /proc. */
export function getResourceUsage(pid) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const readBytes = (name) => 1024 * Number(status.match(new RegExp(`${name}:\\s+(\\d+)`))[1]);
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return {
    memory: readBytes('VmRSS'),
    allocatedMemory: readBytes('RssAnon'),
    addressSpace: readBytes('VmSize'),
    peakMemory: readBytes('VmHWM'),
    cpuSeconds: (Number(fields[11]) + Number(fields[12])) / 100,
  };
}

/** `launcher` is a command, such as prlimit, that replaces itself with the server. */
export async function startServer(args = [], { port = 0, env = {}, command = 'serve', launcher = [] } = {}) {
  const [program, ...programArgs] = [...launcher, binaryPath, command, '--port', String(port), ...args];
  const child = spawnManaged(program, programArgs, { env: { ...process.env, ...env } });
  let log = '';
  child.stderr.on('data', (text) => {
    log += text;
  });
  const exit = once(child, 'close');
  const [firstLine] = await Promise.race([once(createInterface(child.stdout), 'line'), exit]);
  if (typeof firstLine !== 'string') throw new Error(`the server did not start: ${log}`);
  const link = new URL(firstLine.match(/http\S+/)[0]);
  const url = `http://127.0.0.1:${link.port}/`;

  return {
    url,
    port: Number(link.port),
    pid: child.pid,
    firstLine,
    link,
    getLog: () => log,

    async rpc(method, params = {}, { room, token } = {}) {
      const response = await fetch(`${url}rpc${room ? `?room=${room}` : ''}`, {
        method: 'POST',
        headers: token ? { authorization: `Bearer ${token}` } : {},
        body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
      });
      return unwrapResult(await response.json());
    },

    async getMetric(name, token) {
      const response = await fetch(`${url}metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
      const line = (await response.text()).split('\n').find((text) => text.startsWith(`quadscope_${name} `));
      return Number(line.split(' ')[1]);
    },

    /** Throws on a nonzero exit status, which is how a sanitizer reports an error. */
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      const [status] = await exit;
      if (status !== 0 && signal !== 'SIGKILL') throw new Error(`the server exited with ${status}:\n${log}`);
    },
  };
}
