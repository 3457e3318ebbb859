import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readIfPresent } from '../../protocol/platform/files';
import { clojureClasspath } from './needs';
import { scratch } from './product';

async function start(dir, command, args) {
  const child = spawn(command, args, { cwd: dir, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit');
  let printed = '';
  const port = await new Promise<number>((found, failed) => {
    const watch = (chunk) => {
      printed = (printed + chunk).slice(-2000);
      const match = /started on port (\d+)/.exec(printed);
      if (match) found(Number(match[1]));
    };
    child.stdout.on('data', watch);
    child.stderr.on('data', watch);
    exited.then(() => failed(new Error(`${command} ended: ${printed}`)), failed);
  });
  // Both servers write the file a moment after they announce the port.
  while (readIfPresent(resolve(dir, '.nrepl-port')) !== String(port)) await sleep(5);
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  return { port, pid: child.pid!, stop };
}

export const startJvm = (dir, jvmArgs: string[] = [], jars: string[] = []) =>
  start(dir, 'java', [
    '-XX:+UseSerialGC',
    ...jvmArgs,
    ...['-cp', [clojureClasspath, 'src', 'test', ...jars].join(':')],
    ...'clojure.main -m nrepl.cmdline --bind 127.0.0.1 --port 0'.split(' '),
  ]);

export const startNbb = (dir) =>
  start(dir, process.execPath, [
    resolve(import.meta.dirname, '../../node_modules/nbb/cli.js'),
    ...['-cp', `src${delimiter}test`],
    ...'nrepl-server :host 127.0.0.1 :port 0'.split(' '),
  ]);

/** Code that keeps nbb busy until `release` is called. */
export function nbbHold() {
  const flag = resolve(scratch(), 'released');
  const code = `(loop [] (when-not (.existsSync (js/process.getBuiltinModule "fs") ${JSON.stringify(flag)}) (recur)))`;
  return { code, release: () => writeFileSync(flag, '') };
}
