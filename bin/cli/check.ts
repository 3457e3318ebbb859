import { resolve } from 'node:path';
import { printable } from '../../protocol/client/printable';
import { Failure } from '../../protocol/failure';
import { callTool } from './call';
import { print, say } from './terminal';

interface Page {
  summary: string;
  findings?: { file: string; line: number; column: number; message: string }[];
  'not-checked'?: string[];
  'next-offset'?: number;
  error?: string;
  remedy?: string;
}

export async function check(names: string[]): Promise<number> {
  const paths = names.map((name) => resolve(name));
  for (let offset = 0; ;) {
    const page = JSON.parse((await callTool('clojure_check', { paths, offset }, { onProgress: say })).text) as Page;
    if (page.error) throw new Failure(page.error, page.remedy);
    for (const { file, line, column, message } of page.findings ?? [])
      print(printable(`${file}:${line}:${column}: ${message}`));
    if (page['next-offset'] === undefined) {
      for (const note of [...(page['not-checked'] ?? []), `${page.summary}.`]) say(note);
      return page.findings ? 1 : 0;
    }
    offset = page['next-offset'];
  }
}
