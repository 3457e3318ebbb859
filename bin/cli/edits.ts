// edits and undo.
import { connectDaemon, unlessFrozen } from '../../protocol/client/connect';
import { inline, printable } from '../../protocol/client/printable';
import { Failure } from '../../protocol/failure';
import { type EditSummary, ListEdits, ShowEdit } from '../../protocol/messages/edits';
import { callTool } from './call';
import { colors, print, say } from './terminal';

const MAX_NAMED_FILES = 3;

function localTime(time: number): string {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

function row({ id, time, who, files }: EditSummary): string {
  const more = files.length > MAX_NAMED_FILES ? ` and ${files.length - MAX_NAMED_FILES} more` : '';
  return `${colors.yellow(id)}  ${localTime(time)}  ${inline(`${who}  ${files.slice(0, MAX_NAMED_FILES).join(', ')}`)}${more}`;
}

function colored(line: string): string {
  if (line.startsWith('@@')) return colors.cyan(line);
  return line.startsWith('+') ? colors.green(line) : line.startsWith('-') ? colors.red(line) : line;
}

async function recentEdits(limit: number): Promise<EditSummary[]> {
  const daemon = await connectDaemon();
  return unlessFrozen(daemon, daemon.rpc.sendRequest(ListEdits, { place: { cwd: process.cwd() }, limit }));
}

export async function edits(id: string | undefined, options: { count: number; json?: boolean }): Promise<number> {
  if (id === undefined) {
    const found = await recentEdits(options.count);
    if (options.json) print(JSON.stringify(found));
    else if (found.length > 0) print(found.map(row).join('\n'));
    else say('No edit of this folder is on record.');
    return 0;
  }
  const daemon = await connectDaemon();
  const edit = await unlessFrozen(daemon, daemon.rpc.sendRequest(ShowEdit, { place: { cwd: process.cwd() }, id }));
  if (options.json) print(JSON.stringify(edit));
  else print([row(edit), ...printable(edit.diff).trimEnd().split('\n').map(colored)].join('\n'));
  return 0;
}

interface UndoReply {
  summary?: string;
  files?: ({ file: string; saved?: boolean; removed?: boolean } | string)[];
  error?: string;
  remedy?: string;
}

export async function undo(id: string | undefined): Promise<number> {
  // The tool would take an empty id for none, and undo something else.
  const editId = id ?? (await recentEdits(1))[0]?.id;
  if (!editId) throw new Failure('There is no edit to undo.', '`calva-bd edits` lists those of this folder.');
  const reply = JSON.parse((await callTool('clojure_undo_edit', { editId })).text) as UndoReply;
  if (reply.error) throw new Failure(reply.error, reply.remedy);
  const files = (reply.files ?? []).map((one) =>
    typeof one === 'string'
      ? one
      : one.file + (one.removed ? ' (removed)' : one.saved === false ? ' (unsaved in the editor)' : ''),
  );
  print([`${reply.summary}:`, ...files.map((file) => `  ${inline(file)}`)].join('\n'));
  return 0;
}
