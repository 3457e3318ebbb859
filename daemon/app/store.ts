// The action/effect core: pure handlers decide, effects act, and both are plain data.
import { explain } from '../../protocol/failure';

type Source = { from: 'result' } | { from: 'nth'; index: number } | { from: 'setting'; folder: string; name: string };

/** Stands in an action for a value that is filled in at dispatch. A class, so that no JSON can pose as one. */
export class Placeholder<S extends Source = Source> {
  constructor(readonly source: S) {}
}

/** What the effect resolved to; after a failure, its message. */
export const result = new Placeholder({ from: 'result' });
export const nth = <Index extends number>(index: Index): Placeholder<{ from: 'nth'; index: Index }> =>
  new Placeholder({ from: 'nth', index });

/** An action whose fields may still be placeholders. actions.ts says which fit where. */
type Unfilled<A> = { [Field in keyof A]: A[Field] | Placeholder };

interface FollowUps<A> {
  then?: Unfilled<A>[];
  failed?: Unfilled<A>[];
}

export interface Program<Db, A, E> {
  handle(db: Db, action: A): { db?: Db; dxs?: Unfilled<A>[]; fxs?: (E & FollowUps<A>)[] };
  perform(effect: E, db: Db): unknown;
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

  dispatch(actions: Unfilled<A>[], effectResult?: unknown): void {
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

  private enrich(template: Unfilled<A>, effectResult: unknown): A {
    const fill = (value: unknown): unknown => {
      if (!(value instanceof Placeholder)) return value;
      const { source } = value as Placeholder;
      if (source.from === 'setting') return this.program.setting(this.state, source.folder, source.name);
      return source.from === 'nth' ? (effectResult as unknown[])[source.index] : effectResult;
    };
    return Object.fromEntries(Object.entries(template).map(([field, value]) => [field, fill(value)])) as A;
  }

  private async run(effect: E & FollowUps<A>): Promise<void> {
    let value: unknown;
    try {
      value = await this.program.perform(effect, this.state);
    } catch (error) {
      this.program.onFailure(effect, explain(error));
      return this.dispatch(effect.failed ?? [], explain(error));
    }
    this.dispatch(effect.then ?? [], value);
  }
}
