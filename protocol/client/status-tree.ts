// The daemon's status for people, in the terminal and in the editor.
import { createColors } from 'picocolors';
import type { DaemonStatus, FolderStatus } from '../messages/daemon';
import { inline } from './printable';

type Colors = ReturnType<typeof createColors>;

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

function folderNode(folder: FolderStatus, colors: Colors): Node {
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

export function statusTree(status: DaemonStatus, inColor: boolean): string {
  const { version, pid, uptimeSeconds, memoryBytes, windows, folders } = status;
  const colors = createColors(inColor);
  const nodeOf = (folder: FolderStatus): Node => folderNode(folder, colors);
  const windowNodes = windows.map((window) => ({
    label: `window ${inline(window.name)} (pid ${window.pid}, ${window.calva ? `Calva ${inline(window.calva)}` : 'no Calva'})`,
    children: folders.filter(({ path }) => window.folders.includes(path)).map(nodeOf),
  }));
  const windowless = folders.filter(({ path }) => !windows.some((window) => window.folders.includes(path)));
  return draw({
    label: `calva-bd ${version} (pid ${pid}, up ${duration(uptimeSeconds)}, ${size(memoryBytes)})`,
    children: [...windowNodes, ...windowless.map(nodeOf)],
  }).join('\n');
}
