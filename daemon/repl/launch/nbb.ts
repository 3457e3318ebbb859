// The REPL of `calva-bd up --nbb`.
import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Failure } from '../../../protocol/failure';
import type { NbbProgram, OutputMessage } from '../../../protocol/messages/daemon';
import { before } from '../../../protocol/platform/time';

const START_MS = 30_000;

// The watchdog is a thread, so that nbb ends with a killed daemon even from inside a busy loop. nbb would also
// overwrite .nrepl-port, which may be that of the project's own REPL.
const LAUNCHER = `
  const watchdog = 'setInterval(() => { try { process.kill(${process.pid}, 0) } catch { process.kill(process.pid, 9) } }, 500)';
  new worker_threads.Worker(watchdog, { eval: true }).unref();
  const { writeFileSync } = fs;
  fs.writeFileSync = (path, ...rest) => (path === '.nrepl-port' ? undefined : writeFileSync(path, ...rest));
  require('module').syncBuiltinESMExports();
  process.on('uncaughtException', console.error);
  import(url.pathToFileURL(process.argv[1]));`;

export class NbbProcess {
  readonly started: Promise<[pid: number, port: number]>;
  /** Resolves to the reason, unless `close` ended it. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcess;
  private isClosed = false;

  constructor(folder: string, { node, script }: NbbProgram, onOutput: (message: OutputMessage) => void) {
    const classpath = existsSync(join(folder, 'nbb.edn')) ? [] : ['-cp', ['src', 'test', '.'].join(delimiter)];
    const args = ['-e', LAUNCHER, script, ...classpath, ...'nrepl-server :host 127.0.0.1 :port 0'.split(' ')];
    const child = (this.child = spawn(node, args, {
      cwd: folder,
      stdio: ['ignore', 'pipe', 'pipe'],
      windowsHide: true,
    }));
    let lastWords = '';
    this.ended = new Promise((resolve) => {
      const report = (cause: unknown): void => {
        if (!this.isClosed)
          resolve(`nbb ended (${String(cause)}). ${lastWords.trim()} \`calva-bd up --nbb\` starts it again.`);
      };
      child
        .on('error', ({ message }) => report(message))
        .on('close', (code, signal) => report(signal ?? `exit code ${code}`));
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      lastWords = text.slice(-300);
      if (!this.isClosed) onOutput({ category: 'otherErrorOutput', text });
    });
    const listening = new Promise<[number, number]>((resolve, reject) => {
      child.stdout.setEncoding('utf8').on('data', (text: string) => {
        const port = /^nREPL server started on port (\d+)/m.exec(text)?.[1];
        if (port) resolve([child.pid!, Number(port)]);
        else if (!this.isClosed) onOutput({ category: 'otherOutput', text });
      });
      void this.ended.then((reason) => reject(new Failure(reason)));
    });
    this.started = before(START_MS, listening, () => {
      this.close();
      return new Failure('nbb did not start within 30 s.', 'Run `npx nbb nrepl-server` in the folder to see why.');
    });
  }

  close(): void {
    this.isClosed = true;
    this.child.kill('SIGKILL');
  }
}
