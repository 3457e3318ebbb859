import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { printable } from '../../protocol/client/printable';
import { Failure } from '../../protocol/failure';
import { callTool } from './call';
import { print, say, UsageError } from './terminal';

interface FindOptions {
  text?: string;
  ns?: string;
  in?: string[];
  dependencies?: boolean;
  context?: number;
}

const MORE = /\n;; \d+ more: repeat the call with offset (\d+)\.(?=\n;;|$)[^]*$/;
const NOTHING = /^;; .*: 0 (?:lines|definitions, 0 uses)/;

/** Prints every page as one list. Like grep, it exits with 1 when nothing is found. */
export async function find(symbol: string | undefined, options: FindOptions): Promise<number> {
  const { text, ns: namespace, dependencies, context } = options;
  if (symbol !== undefined && text !== undefined) throw new UsageError('Give a symbol or --text, not both.');
  if (symbol === '' || text === '') throw new UsageError('There is nothing to look for.');
  const paths = options.in?.map((place) => (existsSync(place) ? resolve(place) : place));
  const input = { symbol, text, namespace, paths, dependencies, context };
  let [heading, path] = ['', ''];
  let foundAny = false;
  for (let offset: number | undefined = 0; offset !== undefined;) {
    const reply = await callTool('clojure_find', { ...input, offset }, { onProgress: say });
    if (reply.isError) {
      const { error, remedy } = JSON.parse(reply.text) as { error: string; remedy?: string };
      throw new Failure(error, remedy);
    }
    for (const line of reply.text.replace(MORE, '').split('\n')) {
      // A later page repeats the heading and the path that it goes on with.
      if (line === heading || line === path) continue;
      if (line.startsWith(';;')) [heading, path] = [line, ''];
      else if (!/^\d+[ -]/.test(line)) path = line;
      foundAny ||= !NOTHING.test(line) && !line.startsWith(';; Not searched');
      print(printable(line));
    }
    offset = Number(MORE.exec(reply.text)?.[1]) || undefined;
  }
  return foundAny ? 0 : 1;
}
