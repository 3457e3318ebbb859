// The action/effect core: pure handlers decide, effects act, and both are plain data.
import { explain } from '../../protocol/failure';

type Source = { from: 'result' } | { from: 'nth'; index: number } | { from: 'setting'; folder: string; name: string };

/** A class, so that nothing that arrives as JSON can pose as one. */
export class Placeholder {
  constructor(readonly source: Source) {}
}

/** What the effect resolved to; after a failure, its message. */
export const result = new Placeholder({ from: 'result' });
export const nth = (index: number): Placeholder => new Placeholder({ from: 'nth', index });

export type Template<A> = { [Field in keyof A]: Field extends 'type' ? A[Field] : A[Field] | Placeholder };

export interface FollowUps<A> {
  then?: Template<A>[];
  failed?: Template<A>[];
}

export interface Outcome<Db, A, E> {
  db?: Db;
  dxs?: Template<A>[];
  fxs?: (E & FollowUps<A>)[];
}

export interface Program<Db, A, E> {
  handle(db: Db, action: A): Outcome<Db, A, E>;
  perform(effect: E): unknown;
  setting(db: Db, folder: string, name: string): unknown;
  onAction(action: A): void;
  onFailure(effect: E, message: string): void;
}

export class Store<Db, A extends object, E> {
  private readonly watchers = new Set<() => void>();

  constructor(
    private state: Db,
    private readonly program: Program<Db, A, E>,
  ) {}

  get db(): Db {
    return this.state;
  }

  dispatch(actions: Template<A>[], effectResult?: unknown): void {
    for (const template of actions) {
      const action = this.enrich(template, effectResult);
      this.program.onAction(action);
      const { db = this.state, dxs = [], fxs = [] } = this.program.handle(this.state, action);
      this.state = db;
      this.dispatch(dxs);
      for (const effect of fxs) void this.run(effect);
    }
    for (const watcher of this.watchers) watcher();
  }

  /** Resolves with the first `db` that satisfies `holds`. */
  until(holds: (db: Db) => boolean): Promise<Db> {
    return new Promise((resolve) => {
      const watcher = (): void => {
        if (!holds(this.state)) return;
        this.watchers.delete(watcher);
        resolve(this.state);
      };
      this.watchers.add(watcher);
      watcher();
    });
  }

  private enrich(template: Template<A>, effectResult: unknown): A {
    const fill = (value: unknown): unknown => {
      if (!(value instanceof Placeholder)) return value;
      const { source } = value;
      if (source.from === 'setting') return this.program.setting(this.state, source.folder, source.name);
      return source.from === 'nth' ? (effectResult as unknown[])[source.index] : effectResult;
    };
    return Object.fromEntries(Object.entries(template).map(([field, value]) => [field, fill(value)])) as A;
  }

  private async run(effect: E & FollowUps<A>): Promise<void> {
    let value: unknown;
    try {
      value = await this.program.perform(effect);
    } catch (error) {
      this.program.onFailure(effect, explain(error));
      return this.dispatch(effect.failed ?? [], explain(error));
    }
    this.dispatch(effect.then ?? [], value);
  }
}
