// Finds a folder's nREPL servers by their port files, and keeps one connection to each.
import { basename, join, relative } from 'node:path';
import { codeOf, explain } from '../../../protocol/failure';
import type { OutputMessage } from '../../../protocol/messages/daemon';
import { isInside, readIfPresent, realPath } from '../../../protocol/platform/files';
import { PROJECT_FILES } from '../../../protocol/platform/paths';
import { walkProject } from '../../project/walk';
import type { Endpoint } from '../nrepl/nrepl';
import { DirectRepl } from './direct';
import { isOnThisMachine } from './paths';
import type { Session } from './repl';

const SHADOW_PORT_FILE = '.shadow-cljs/nrepl.port';
// shadow-cljs writes both files, and is to be known by its own.
const PORT_FILES = [SHADOW_PORT_FILE, '.nrepl-port'];
const SUBPROJECT_MARKS = [...PROJECT_FILES, '.nrepl-port', '.shadow-cljs'];
const SUBPROJECT_DEPTH = 4;
const RESCAN_MS = 5000;

interface Lead {
  dir: string;
  port: Endpoint;
  /** The port file, from the folder. */
  source: string;
}

export interface Found {
  sessions: Session[];
  /** Why port files that exist gave no session. */
  problems: string[];
}

export class DirectRepls {
  private readonly connections = new Map<Endpoint, Promise<DirectRepl>>();
  private readonly open = new Set<DirectRepl>();
  private readonly lastAt = new Map<string, DirectRepl>();
  /** The project that each key has stood for. It never stands for another. */
  private readonly keyOwners = new Map<string, string>();
  private projectDirs: string[] = [];
  private scannedAt = 0;

  constructor(
    private readonly folder: string,
    private readonly onOutput: (message: OutputMessage) => void,
  ) {}

  /** Unless `fresh`, the subprojects are those of an earlier scan. Their port files are read every time. */
  async find(launched: Endpoint[], fresh: boolean): Promise<Found> {
    if (fresh || this.projectDirs.length === 0) await this.scan();
    else if (Date.now() - this.scannedAt > RESCAN_MS) void this.scan();
    const problems: string[] = [];
    const endpoints = this.endpoints(problems);
    endpoints.push(...launched.map((port, i) => ({ dir: this.folder, port, source: `started REPL ${i + 1}` })));
    const distinct = endpoints.filter(({ port }, i) => endpoints.findIndex((other) => other.port === port) === i);
    const reached = await Promise.all(
      distinct.map(async (endpoint) => {
        try {
          return [{ ...endpoint, repl: await this.reach(endpoint) }];
        } catch (error) {
          problems.push(problemOf(endpoint, error));
          return [];
        }
      }),
    );
    return { sessions: this.name(reached.flat()), problems };
  }

  /** The servers that answer now, whether or not Calva serves the folder. */
  async reachable(): Promise<DirectRepl[]> {
    return (await this.find([], false)).sessions.map(({ repl }) => repl as DirectRepl);
  }

  all(): DirectRepl[] {
    return [...this.open];
  }

  private async scan(): Promise<void> {
    this.scannedAt = Date.now();
    const listed = [...(await walkProject(this.folder, SUBPROJECT_DEPTH))];
    const isProject = (names: string[]): boolean => SUBPROJECT_MARKS.some((mark) => names.includes(mark));
    this.projectDirs = listed.filter(([dir, names]) => dir === this.folder || isProject(names)).map(([dir]) => dir);
  }

  private endpoints(problems: string[]): Lead[] {
    return this.projectDirs.flatMap((dir) =>
      PORT_FILES.flatMap((name) => {
        const text = readIfPresent(join(dir, name))?.trim();
        if (text === undefined) return [];
        const source = relative(this.folder, join(dir, name)).replaceAll('\\', '/');
        if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return [{ dir, port: Number(text), source }];
        problems.push(`${source} does not hold a port number.`);
        return [];
      }),
    );
  }

  private async reach(endpoint: Lead): Promise<DirectRepl> {
    const { port, source } = endpoint;
    for (const repl of this.open) if (!repl.isOpen) this.open.delete(repl);
    const attempt = this.connections.get(port) ?? this.connect(port);
    this.connections.set(port, attempt);
    const forget = (): void => void (this.connections.get(port) === attempt && this.connections.delete(port));
    const repl = await attempt.catch((error: unknown) => {
      forget();
      throw error;
    });
    if (!repl.isOpen) {
      forget();
      return this.reach(endpoint);
    }
    if ((this.lastAt.get(source) ?? repl) !== repl) repl.state.replacesAnother = true;
    this.lastAt.set(source, repl);
    return repl;
  }

  private async connect(port: Endpoint): Promise<DirectRepl> {
    const repl = await DirectRepl.open(port);
    const { surroundings } = repl.state;
    const dir = surroundings.directory;
    if (dir && isOnThisMachine(surroundings) && !isInside(this.folder, realPath(dir))) {
      void repl.close();
      throw new Error(`that REPL runs in another project, ${dir}, so it is not used`);
    }
    this.open.add(repl);
    return repl;
  }

  private name(reached: (Lead & { repl: DirectRepl })[]): Session[] {
    const kindOf = ({ source, repl }: (typeof reached)[number]): string =>
      source.endsWith(SHADOW_PORT_FILE) ? 'shadow' : repl.dialect.key;
    const taken = new Set<string>();
    return reached.map((found) => {
      const { dir, port, repl } = found;
      const kind = kindOf(found);
      const isPlain = dir === this.folder || reached.filter((other) => kindOf(other) === kind).length === 1;
      const qualified = [basename(dir), relative(this.folder, dir) || port].map((name) => `${kind}:${name}`);
      const isFree = (name: string): boolean => !taken.has(name) && (this.keyOwners.get(name) ?? dir) === dir;
      const mayBePlain = isPlain || this.keyOwners.get(kind) === dir;
      const [key = `${kind}:${port}`, alias] = [...(mayBePlain ? [kind] : []), ...qualified].filter(isFree);
      taken.add(key);
      for (const name of [key, alias ?? key]) this.keyOwners.set(name, dir);
      repl.onOutput = (message) => this.onOutput({ ...message, replSessionKey: key });
      const note = kind === 'shadow' ? "This is shadow-cljs's JVM. Its ClojureScript builds need Calva." : undefined;
      return {
        key,
        alias,
        projectRoot: dir,
        repl,
        details: { port: typeof port === 'number' ? port : undefined, note },
      };
    });
  }
}

function problemOf({ source, port }: Lead, error: unknown): string {
  if (codeOf(error) === 'ECONNREFUSED') return `${source} is stale: no REPL listens on port ${port}.`;
  return `Port ${port}, from ${source}: ${explain(error).replace(/\.?$/, '.')}`;
}
