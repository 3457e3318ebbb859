// The daemon's copy of what the REPL knows about the forms that it holds. See clojure/ledger.cljc.
import type { Source } from './source';

/** A turn is any change to the ledger. A round is one reload. */
export interface Moment {
  turn: number;
  round: number;
}

/** A form that has never been evaluated has no moment. */
export interface LedgerEntry extends Partial<Moment> {
  id: string;
  label: string;
  /** `due` and `changed` are left by a load that did not get that far. */
  stale?: 'due' | 'changed' | 'redefined' | 'missing' | 'unknown';
  /** What has been given another definition in the REPL. */
  redefined?: string[];
  /** Someone else loaded it. */
  assumed?: boolean;
  /** See clojure/values.cljc. */
  holds?: 'data' | 'code' | 'state' | 'wiring' | 'resource';
  defines?: string[];
  /** Those of its names that the compiler copies from: macros, constants, protocols and types. */
  inlined?: string[];
  /** Where it has registered something. */
  slots?: string[];
  /** The multimethods, protocols, atoms and keywords that it has registered something with. */
  subjects?: string[];
  /** The vars that it may have changed in place, if someone else loaded it. */
  mutates?: string[];
}

export interface Held {
  path?: string;
  layout?: string;
  entries: LedgerEntry[];
}

type Stamps = (Moment & { key: string })[];

export interface News extends Moment {
  token: string;
  stamps: Stamps;
  touched: Stamps;
  /** `entries` has only those that are new to us. */
  namespaces: (Held & { name: string; ids: string })[];
}

export class Ledger {
  token = '';
  turn = 0;
  readonly namespaces = new Map<string, Held>();
  /** When a name went away, or came to mean something else to the compiler. */
  readonly stamps = new Map<string, Moment>();
  /** When something that was registered with it was taken back. */
  readonly touched = new Map<string, Moment>();
  /** The turn by which each namespace had last changed. */
  readonly changedBy = new Map<string, number>();
  /** The turn at which nothing was due in a source. */
  settled = new WeakMap<Source, number>();

  get known(): { token: string; turn: number } {
    return { token: this.token, turn: this.turn };
  }

  update(news: News): void {
    if (news.token !== this.token) {
      for (const map of [this.namespaces, this.stamps, this.touched, this.changedBy]) map.clear();
      this.settled = new WeakMap();
    }
    [this.token, this.turn] = [news.token, news.turn];
    for (const stamp of news.stamps) this.stamps.set(stamp.key, stamp);
    for (const stamp of news.touched) this.touched.set(stamp.key, stamp);
    for (const { name, path, layout, ids, entries } of news.namespaces) {
      const byId = new Map([...(this.namespaces.get(name)?.entries ?? []), ...entries].map((one) => [one.id, one]));
      this.namespaces.set(name, { path, layout, entries: ids.split(' ').flatMap((id) => byId.get(id) ?? []) });
      this.changedBy.set(name, news.turn);
    }
  }

  forget(name: string): void {
    this.namespaces.delete(name);
    this.changedBy.set(name, this.turn);
  }
}
