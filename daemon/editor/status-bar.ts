import type { WindowView } from '../../protocol/messages/window';

export interface FolderGlance {
  name: string;
  port?: number;
  sessions: { key: string; route: string }[];
  /** Who has a call or an evaluation running. */
  atWork: string[];
}

const MAX_LISTED = 3;
const MAX_NAME = 24;

/** Agents choose their own names, and in the status bar `$(…)` is an icon. */
const plain = (name: string): string => name.slice(0, MAX_NAME).replace(/\$\(|\p{Cc}/gu, ' ');

function listed(names: string[]): string {
  const distinct = [...new Set(names)].map(plain);
  const more = distinct.length - MAX_LISTED;
  return distinct.slice(0, MAX_LISTED).join(', ') + (more > 0 ? ` +${more}` : '');
}

function tooltipOf({ name, port, sessions }: FolderGlance): string {
  const repls = sessions.map(({ key, route }) => `${key} ${route === 'calva' ? 'through Calva' : 'directly'}`);
  const repl = repls.length > 0 ? `REPL ${repls.join(', ')}` : 'no REPL';
  return `${name}: ${repl}; MCP server ${port ? `on port ${port}` : 'off'}`;
}

export function statusBarOf(folders: FolderGlance[]): WindowView['statusBar'] {
  const keys = listed(folders.flatMap(({ sessions }) => sessions.map(({ key }) => key)));
  const atWork = listed(folders.flatMap((folder) => folder.atWork));
  const repl = keys ? `$(plug) calva-bd: ${keys}` : '$(debug-disconnect) calva-bd: no REPL';
  return { text: atWork ? `${repl} $(sync~spin) ${atWork}` : repl, tooltip: folders.map(tooltipOf).join('\n') };
}
