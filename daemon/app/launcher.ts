// Starting REPLs on a caller's behalf: it turns a wish into actions, and waits for what comes of them.
import type { Environment, ReplKind } from '../../protocol/messages/daemon';
import { endsWithin } from '../../protocol/platform/time';
import type { Launcher, Start } from '../repl/launch/launcher';
import type { ReplProcess } from '../repl/launch/process';
import { type LaunchRequest, type Recipe, recipeFor } from '../repl/launch/recipe';
import { Secret } from './actions';
import type { Launch } from './db';
import type { Runtime } from './runtime';

/** Within the minute that MCP clients commonly allow a call. */
const ANSWER_MS = 50_000;
const PROGRESS_MS = 250;

export class FolderLauncher implements Launcher {
  constructor(
    private readonly runtime: Runtime,
    private readonly folder: string,
    private readonly environment: () => Promise<Environment>,
  ) {}

  own(): { recipe: Recipe; isStarting: boolean }[] {
    return [...(this.runtime.replProcesses.get(this.folder)?.values() ?? [])]
      .filter(({ recipe }) => this.launch(recipe.kind)?.state !== 'ended')
      .map(({ recipe }) => ({ recipe, isStarting: this.launch(recipe.kind)?.state === 'starting' }));
  }

  async start(wish: LaunchRequest): Promise<ReplKind> {
    const { folder, runtime } = this;
    const replaces = this.own().some(({ recipe }) => recipe.kind === wish.kind);
    const kept = runtime.store.db.remembered[folder]?.up?.repls?.find(({ kind }) => kind === (wish.kind ?? kind));
    const environment = await this.environment();
    // A port is opened only for the caller who asks for one.
    const recipe = recipeFor(folder, { kind: kept?.kind, aliases: kept?.aliases, ...wish }, environment);
    runtime.store.dispatch([
      { type: 'launch/start', folder, recipe, replaces, variables: new Secret(environment.variables) },
    ]);
    return recipe.kind;
  }

  async awaitStart(kind: ReplKind, progress: (message: string) => void): Promise<Start> {
    const process = (): ReplProcess | undefined => this.runtime.replProcesses.get(this.folder)?.get(kind);
    const ticker = setInterval(
      () => progress(process()?.lastOutput.split('\n').at(-1) || `Starting ${kind}`),
      PROGRESS_MS,
    );
    await endsWithin(
      ANSWER_MS,
      this.runtime.store.until(() => this.launch(kind)?.state !== 'starting'),
    );
    clearInterval(ticker);
    const launch = this.launch(kind) ?? { state: 'ended', problem: 'The REPL was stopped while it started.' };
    return {
      state: launch.state,
      command: process()?.command,
      output: process()?.lastOutput,
      port: launch.state === 'running' && typeof launch.address === 'number' ? launch.address : undefined,
      problem: launch.state === 'ended' ? launch.problem : undefined,
    };
  }

  private launch(kind: ReplKind): Launch | undefined {
    return this.runtime.store.db.folders[this.folder]?.launches[kind];
  }
}
