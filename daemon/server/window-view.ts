// Keeps a window's status bar and its editor's own MCP clients in step with the daemon.
import { basename } from 'node:path';
import { explain } from '../../protocol/failure';
import { ShowView, ShowWarning, type WindowFacts, type WindowView } from '../../protocol/messages/window';
import { type Db, foldersOf, portOf } from '../app/db';
import type { Runtime } from '../app/runtime';
import { configureEca, cursorServer } from '../editor/clients';
import { type FolderGlance, statusBarOf } from '../editor/status-bar';
import type { Window } from '../editor/window';
import { hasClojure } from '../project/has-clojure';

/** Most calls take milliseconds, and would never be seen. */
const LINGER_MS = 1000;
/** Nothing tells of a REPL that starts or ends outside Calva. */
const SURVEY_MS = 10_000;

export class Presenter {
  /** Whether each folder has Clojure in it, once that is known. */
  private readonly isClojure = new Map<string, boolean>();
  private readonly ecaFolders = new Set<string>();
  private readonly sessions = new Map<string, FolderGlance['sessions']>();
  private readonly atWork = new Map<string, string[]>();
  private readonly stopWatching: () => void;
  private readonly timer = setInterval(() => this.isInFront() && void this.survey(), SURVEY_MS);
  private linger?: NodeJS.Timeout;
  private shown = '';
  private isClosed = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly window: Window,
  ) {
    this.stopWatching = runtime.activity.onChange(() => this.noticeWork());
    void this.followDb();
  }

  /** This extension runs in every window, and must leave projects in other languages alone. */
  async noticeFacts(): Promise<void> {
    for (const folder of this.folders()) {
      if (!this.isClojure.get(folder)) this.isClojure.set(folder, await hasClojure(folder));
    }
    this.registerWithEca();
    this.render();
    await this.survey();
  }

  async survey(): Promise<void> {
    const look = async (folder: string): Promise<void> => {
      if (!this.isClojure.get(folder) && !this.window.calva.hasSessions) return void this.sessions.delete(folder);
      const { sessions } = await this.runtime.workspace(folder).repls.list();
      this.sessions.set(
        folder,
        sessions.map(({ key, repl }) => ({ key, route: repl.route })),
      );
    };
    await Promise.allSettled(this.folders().map(look));
    this.render();
  }

  close(): void {
    this.isClosed = true;
    this.stopWatching();
    clearInterval(this.timer);
    clearTimeout(this.linger);
  }

  private folders(): string[] {
    return foldersOf(this.window.facts());
  }

  private isInFront(): boolean {
    const { windows } = this.runtime.store.db;
    return Object.values(windows).every(({ focusedAt }) => focusedAt <= (this.window.facts()?.focusedAt ?? 0));
  }

  private async followDb(): Promise<void> {
    for (let seen: Db | undefined; !this.isClosed; this.render()) {
      seen = await this.runtime.store.until((db) => db !== seen);
    }
  }

  private noticeWork(): void {
    for (const folder of this.folders()) {
      const whos = [...(this.atWork.get(folder) ?? []), ...this.runtime.activity.whosIn(folder)];
      if (whos.length > 0) this.atWork.set(folder, [...new Set(whos)]);
    }
    if (this.atWork.size === 0) return;
    this.render();
    this.linger ??= setTimeout(() => {
      this.linger = undefined;
      this.atWork.clear();
      this.noticeWork();
      if (this.atWork.size === 0) void this.survey();
    }, LINGER_MS);
  }

  /** Once in a window's life, so that a user who removes the entry is not overruled at once. */
  private registerWithEca(): void {
    const [folder = ''] = this.folders();
    if (!this.window.facts()?.hasEca || !this.isClojure.get(folder) || this.ecaFolders.has(folder)) return;
    if (!this.runtime.settings(folder).autoRegisterEcaMcp) return;
    this.ecaFolders.add(folder);
    try {
      configureEca(folder);
    } catch (error) {
      this.window.tell(ShowWarning, { text: `The MCP server was not added to ECA: ${explain(error)}` });
    }
  }

  private viewOf({ folders, cursor }: WindowFacts): WindowView {
    const glances = folders.map(({ path, name = basename(path) }) => ({
      name,
      port: portOf(this.runtime.store.db, path),
      sessions: this.sessions.get(path) ?? [],
      atWork: this.atWork.get(path) ?? [],
    }));
    const isInUse = glances.some(({ port, sessions, atWork }) => port ?? sessions.length + atWork.length > 0);
    const wantsCursor = (folder: string): boolean =>
      cursor?.chosen.includes(folder) ||
      (this.isClojure.get(folder) === true && this.runtime.settings(folder).autoRegisterCursorMcp);
    return {
      statusBar: isInUse || folders.some(({ path }) => this.isClojure.get(path)) ? statusBarOf(glances) : undefined,
      canStart: glances.some(({ port }) => !port),
      canStop: glances.some(({ port }) => port),
      cursorServers:
        cursor &&
        this.folders()
          .filter(wantsCursor)
          .map((folder) => cursorServer(folder, cursor)),
    };
  }

  private render(): void {
    const facts = this.window.facts();
    // Cursor would lose the server of a folder that has not been looked at yet.
    if (!facts?.folders.every(({ path }) => this.isClojure.has(path))) return;
    const view = this.viewOf(facts);
    if (JSON.stringify(view) === this.shown) return;
    this.shown = JSON.stringify(view);
    this.window.tell(ShowView, view);
  }
}
