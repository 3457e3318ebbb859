import { findDaemon, requireCompatible } from '../../protocol/connect';
import { type DaemonStatus, type FolderStatus, Status } from '../../protocol/messages';
import { colors, inline, print, printable, say } from './terminal';

interface Node {
  label: string;
  children?: Node[];
}

function draw({ label, children = [] }: Node): string[] {
  const branches = children.flatMap((child, i) => {
    const [first, rest] = i === children.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
    return draw(child).map((line, row) => (row === 0 ? first : rest) + line);
  });
  return [label, ...branches];
}

const size = (bytes: number): string =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${Math.round(bytes / 1e6)} MB`;

function duration(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

function folderNode(folder: FolderStatus): Node {
  const server = folder.port
    ? colors.green(`port ${folder.port}`)
    : folder.stopped
      ? 'server stopped'
      : 'server starts on demand';
  const facts = [server, folder.up && 'up', !folder.evaluation && colors.yellow('evaluation off')].filter(Boolean);
  const problems = [folder.problem ?? [], folder.replProblems].flat();
  const labels = [
    ...folder.repls.map(
      ({ replSessionKey, route, busy }) => `REPL ${inline(replSessionKey)} through ${route}${busy ? ', busy' : ''}`,
    ),
    ...(folder.repls.length === 0 ? [colors.yellow('no REPL')] : []),
    ...problems.map((problem) => colors.yellow(inline(problem))),
    ...folder.clients.map(({ name, pid }) => `client ${inline(name)} (pid ${pid})`),
    colors.dim(`output ${folder.ring.entries} entries, ${size(folder.ring.bytes)}`),
  ];
  return {
    label: `${colors.bold(inline(folder.path))}: ${facts.join(', ')}`,
    children: labels.map((label) => ({ label })),
  };
}

function tree({ version, pid, uptimeSeconds, memoryBytes, windows, folders }: DaemonStatus): Node {
  const windowNodes = windows.map((window) => ({
    label: `window ${inline(window.name)} (pid ${window.pid}, ${window.calva ? `Calva ${inline(window.calva)}` : 'no Calva'})`,
    children: folders.filter(({ path }) => window.folders.includes(path)).map(folderNode),
  }));
  const windowless = folders.filter(({ path }) => !windows.some((window) => window.folders.includes(path)));
  return {
    label: `calva-bd ${version} (pid ${pid}, up ${duration(uptimeSeconds)}, ${size(memoryBytes)})`,
    children: [...windowNodes, ...windowless.map(folderNode)],
  };
}

export async function status({ json }: { json?: boolean }): Promise<number> {
  const daemon = await findDaemon();
  if (!daemon) {
    if (json) print(JSON.stringify({ running: false }));
    else say('The daemon is not running. A client or window starts it, and so does `calva-bd up`.');
    return 1;
  }
  const state = await requireCompatible(daemon).rpc.sendRequest(Status, {});
  print(json ? printable(JSON.stringify(state, null, 2)) : draw(tree(state)).join('\n'));
  return 0;
}
