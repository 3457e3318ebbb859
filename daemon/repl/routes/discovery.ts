// Finds a folder's nREPL servers, and keeps one connection to each.
import { codeOf, explain } from '../../../protocol/failure';
import type { OutputMessage } from '../../../protocol/messages/daemon';
import { isInside, realPathOrSame } from '../../../protocol/platform/files';
import { PROJECT_FILES } from '../../../protocol/platform/paths';
import { subprojectsOf } from '../../project/files/survey';
import type { ReplMemory } from '../memory';
import type { Endpoint } from '../nrepl/nrepl';
import { Builds } from './builds';
import { DirectRepl } from './direct';
import { Keys } from './keys';
import { babashkaLeads, dirsAbove, type Lead, PORT_FILES, portFileLeads } from './leads';
import { isOnThisMachine } from './paths';
import type { Session } from './repl';

const SUBPROJECT_MARKS = [...PROJECT_FILES, ...Object.keys(PORT_FILES).map((name) => name.split('/')[0]!)];
const RESCAN_MS = 5000;

export interface Found {
  sessions: Session[];
  /** Why port files that exist gave no session. */
  problems: string[];
}

interface Connection {
  repl: DirectRepl;
  builds?: Builds;
}

type Reached = Lead & Connection & { kind: string };

export class DirectRepls {
  private readonly connections = new Map<Endpoint, Promise<Connection>>();
  private readonly open = new Set<Connection>();
  private readonly lastAt = new Map<string, DirectRepl>();
  private projectDirs: string[] = [];
  private babashkas: Lead[] = [];
  private scannedAt = 0;

  constructor(
    private readonly folder: string,
    private readonly memory: ReplMemory,
    private readonly onOutput: (message: OutputMessage) => void,
  ) {}

  /** Unless `fresh`, the subprojects are those of an earlier scan. Their port files are read every time. */
  async find(launched: Endpoint[], fresh: boolean): Promise<Found> {
    const problems: string[] = [];
    const reached = await this.reachAll(launched, fresh, problems);
    for (const { builds } of reached) await builds?.refresh(fresh);
    const keys = new Keys(this.folder, this.memory, reached);
    return { sessions: reached.flatMap((server) => this.sessionsOf(server, keys)), problems };
  }

  /** The servers that answer now, whether or not Calva serves the folder. */
  async reachable(): Promise<DirectRepl[]> {
    return (await this.reachAll([], false, [])).map(({ repl }) => repl);
  }

  all(): DirectRepl[] {
    return [...this.open].flatMap(({ repl, builds }) => [...(builds?.running ?? []), repl]);
  }

  private async reachAll(launched: Endpoint[], fresh: boolean, problems: string[]): Promise<Reached[]> {
    const { folder } = this;
    if (fresh || this.projectDirs.length === 0) await this.scan();
    else if (Date.now() - this.scannedAt > RESCAN_MS) void this.scan();
    const started = launched.map((endpoint) => ({ dir: folder, endpoint, source: 'clojure_start_repl' }));
    const leads = [...portFileLeads(folder, this.projectDirs, problems), ...started, ...this.babashkas];
    const own = await this.follow(leads, problems);
    // A module with no REPL of its own is served by that of the repository around it.
    return own.length > 0 ? own : this.follow(portFileLeads(folder, dirsAbove(folder), problems), problems);
  }

  private async scan(): Promise<void> {
    this.scannedAt = Date.now();
    [this.projectDirs, this.babashkas] = await Promise.all([
      subprojectsOf(this.folder, SUBPROJECT_MARKS),
      babashkaLeads(this.folder),
    ]);
  }

  private async follow(leads: Lead[], problems: string[]): Promise<Reached[]> {
    const distinct = leads.filter((lead, i) => leads.findIndex((other) => other.endpoint === lead.endpoint) === i);
    const attempts = distinct.map(async (lead) => {
      try {
        const connection = await this.reach(lead);
        return [{ ...lead, ...connection, kind: lead.kind ?? connection.repl.dialect.key }];
      } catch (error) {
        problems.push(problemOf(lead, error));
        return [];
      }
    });
    return (await Promise.all(attempts)).flat();
  }

  private async reach(lead: Lead): Promise<Connection> {
    const { endpoint } = lead;
    for (const connection of this.open) if (!connection.repl.isOpen) this.open.delete(connection);
    const attempt = this.connections.get(endpoint) ?? this.connect(lead);
    this.connections.set(endpoint, attempt);
    const forget = (): void => void (this.connections.get(endpoint) === attempt && this.connections.delete(endpoint));
    const connection = await attempt.catch((error: unknown) => {
      forget();
      throw error;
    });
    const { repl } = connection;
    if (!repl.isOpen) {
      forget();
      return this.reach(lead);
    }
    const place = `${lead.source} ${repl.dialect.key}`;
    if ((this.lastAt.get(place) ?? repl) !== repl) repl.state.replacesAnother = true;
    this.lastAt.set(place, repl);
    return connection;
  }

  private async connect({ endpoint, dir }: Lead): Promise<Connection> {
    const repl = await DirectRepl.open(endpoint);
    const { surroundings } = repl.state;
    const { directory } = surroundings;
    const project = isInside(this.folder, dir) ? this.folder : dir;
    if (directory && isOnThisMachine(surroundings) && !isInside(project, realPathOrSame(directory))) {
      void repl.close();
      throw new Error(`that REPL runs in another project, ${directory}, so it is not used`);
    }
    const connection = { repl, builds: Builds.of(repl) };
    this.open.add(connection);
    return connection;
  }

  private sessionsOf(server: Reached, keys: Keys): Session[] {
    const { dir: projectRoot, endpoint, repl, builds, isSecondary } = server;
    const { key, alias } = keys.ofServer(server);
    repl.onOutput = (message) => this.onOutput({ ...message, replSessionKey: key });
    const port = typeof endpoint === 'number' ? endpoint : undefined;
    const idle = builds?.idle.length ? ` Builds whose watch is not running: ${builds.idle.join(', ')}.` : '';
    const note = builds && `This is shadow-cljs's JVM.${idle}`;
    const ofBuilds = (builds?.running ?? []).map((build) => ({
      key: keys.ofBuild(key, projectRoot, build.id),
      projectRoot,
      repl: build,
      isSecondary: build.runtimes.length === 0,
      details: { replType: 'cljs', builds: [{ buildId: `:${build.id}`, runtimes: build.runtimes }] },
    }));
    return [{ key, alias, projectRoot, repl, isSecondary, details: { port, note } }, ...ofBuilds];
  }
}

function problemOf({ source, endpoint }: Lead, error: unknown): string {
  const place = typeof endpoint === 'number' ? `port ${endpoint}` : endpoint;
  if (['ECONNREFUSED', 'ENOENT', 'EADDRNOTAVAIL'].includes(codeOf(error) ?? ''))
    return `${source} is stale: no REPL listens on ${place}.`;
  return `${place.replace(/^p/, 'P')}, from ${source}: ${explain(error).replace(/\.?$/, '.')}`;
}
