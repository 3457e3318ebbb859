// Servers for what CI cannot install. Each runs on a real JVM, and its source says which replies it imitates.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { renameSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { clojureClasspath } from '../../support/needs';
import { write } from '../../support/product';
import { startJvm } from '../../support/repls';

function withMiddleware(dir, name) {
  write(dir, { '.nrepl.edn': `{:middleware [${name}/middleware]}` });
  symlinkSync(import.meta.dirname, join(dir, 'test'));
  return startJvm(dir);
}

export const startCider = (dir) => withMiddleware(dir, 'stand-in.cider');

export async function startShadow(dir) {
  const repl = await withMiddleware(dir, 'shadow.cljs.devtools.api');
  write(dir, { '.shadow-cljs/nrepl.port': '' });
  renameSync(join(dir, '.nrepl-port'), join(dir, '.shadow-cljs/nrepl.port'));
  return repl;
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as any;
  await once(server.close(), 'close');
  return port;
}

/** Among the processes, it looks like `bb … nrepl-server PORT`. */
export async function startBabashka(dir) {
  const classPath = `${clojureClasspath}:src:${import.meta.dirname}`;
  const args = ['-XX:+UseSerialGC', '-cp', classPath, 'clojure.main', '-m', 'stand-in.babashka'];
  const port = await freePort();
  const child = spawn('java', [...args, 'nrepl-server', port], { cwd: dir, argv0: 'bb' });
  const exited = once(child, 'exit');
  await Promise.race([
    once(child.stdout, 'data'),
    exited.then(() => Promise.reject(new Error(`${child.stderr.read()}`))),
  ]);
  return { port, stop: () => (child.kill('SIGKILL'), exited) };
}
