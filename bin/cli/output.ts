// output and logs.
import { createReadStream, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectDaemon } from '../../protocol/client/connect';
import { Link } from '../../protocol/client/link';
import { inline, printable } from '../../protocol/client/printable';
import { Failure } from '../../protocol/failure';
import { ClearOutput, type OutputEntry, ReadOutput } from '../../protocol/messages/daemon';
import { logPath } from '../../protocol/platform/paths';
import { colors, print, say } from './terminal';

const FOLLOW_MS = 100;

function show({ category, text: raw, who, ns, replSessionKey }: OutputEntry): string {
  const shown = printable(raw).replace(/\n$/, '');
  if (category === 'evaluatedCode') {
    return `${colors.cyan(inline(`[${who ?? 'unknown'}] ${[replSessionKey, ns].filter(Boolean).join(' ')}>`))} ${shown}`;
  }
  if (category === 'evaluationResults') return `${colors.dim('=>')} ${shown}`;
  return category.endsWith('ErrorOutput') ? colors.red(shown) : shown;
}

export async function output(options: { follow?: boolean; clear?: boolean; lines: number }): Promise<number> {
  const place = { cwd: process.cwd() };
  if (options.clear) {
    await (await connectDaemon()).rpc.sendRequest(ClearOutput, { place });
    say("The folder's output and stored history are erased.");
    return 0;
  }
  const link = new Link();
  let sinceLine: number | undefined;
  do {
    const daemon = await link.connect();
    try {
      const page = await daemon.rpc.sendRequest(ReadOutput, {
        place,
        sinceLine,
        limit: sinceLine === undefined ? options.lines : 5000,
      });
      if (page.dropped > 0) say(`… up to ${page.dropped} entries were missed.`);
      if (page.entries.length > 0) print(page.entries.map(show).join('\n'));
      sinceLine = page.lastLine;
      if (options.follow && !page.more) await sleep(FOLLOW_MS);
    } catch (error) {
      if (!options.follow || !daemon.socket.destroyed) throw error;
      await daemon.closed;
    }
  } while (options.follow);
  return 0;
}

export async function logs({ follow }: { follow?: boolean }): Promise<number> {
  let [shown, inode] = [0, 0];
  do {
    const stats = statSync(logPath(), { throwIfNoEntry: false });
    if (!stats && !follow)
      throw new Failure(`There is no log at ${logPath()}.`, 'The daemon writes one when it first runs.');
    // Rotation starts a new file.
    if (stats && stats.ino !== inode) [shown, inode] = [0, stats.ino];
    if (stats && stats.size > shown) {
      process.stdout.write(printable(await text(createReadStream(logPath(), { start: shown, end: stats.size - 1 }))));
      shown = stats.size;
    }
    if (follow) await sleep(FOLLOW_MS);
  } while (follow);
  return 0;
}
