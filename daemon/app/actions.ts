import type { Environment, ReplKind } from '../../protocol/messages/daemon';
import type { WindowFacts } from '../../protocol/messages/window';
import type { LogLevel, SettingName, Settings } from '../../protocol/settings';
import type { Address } from '../repl/launch/process';
import type { Recipe } from '../repl/launch/recipe';
import type { Db, Stored } from './db';
import { Placeholder } from './store';

export type Departure = 'idle' | 'signal' | 'stop' | 'restart' | 'upgrade';

export type DaemonAction =
  | { type: 'daemon/started'; stored: Stored }
  | { type: 'daemon/review' }
  | { type: 'daemon/idle' }
  | { type: 'daemon/retire' }
  | { type: 'daemon/leave'; why: Departure };

export type WindowAction =
  { type: 'window/announced'; id: string; facts: WindowFacts } | { type: 'window/closed'; id: string };

export type ClientAction =
  | { type: 'client/joined'; id: string; folder: string; pid: number }
  | { type: 'client/named'; id: string; name: string }
  | { type: 'client/left'; id: string };

export type FolderAction =
  | { type: 'folder/review'; folder: string }
  | { type: 'folder/settings-read'; folder: string; settings: Partial<Settings> }
  | { type: 'folder/up'; folder: string }
  | { type: 'folder/down'; folder: string }
  | { type: 'folder/idle'; folder: string };

/** Data in an action that the debug log must not show. */
export class Secret<T> {
  readonly #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }
}

type Variables = Secret<Environment['variables']>;

export type LaunchAction =
  | { type: 'launch/start'; folder: string; recipe: Recipe; variables?: Variables; replaces?: boolean }
  | { type: 'launch/resume'; folder: string; recipe: Recipe }
  | { type: 'launch/listening'; folder: string; kind: ReplKind; address: Address }
  | { type: 'launch/ended'; folder: string; kind: ReplKind; problem: string };

export type ServerAction =
  | { type: 'server/review'; folder: string; asked: number }
  | { type: 'server/chosen'; folder: string; on: boolean }
  | { type: 'server/looked'; folder: string; hasClojure: boolean }
  | { type: 'server/listening'; folder: string; asked: number; port: number; problem?: string }
  | { type: 'server/failed'; folder: string; problem: string };

export type Action = DaemonAction | WindowAction | ClientAction | FolderAction | LaunchAction | ServerAction;

export type Effect =
  /** Resolves once no call has run for the idle time, or `atOnce`. A later wait of the same name replaces it. */
  | { type: 'await-idle'; name: string; folder?: string; atOnce?: boolean }
  | { type: 'save-state' }
  | { type: 'set-log-level'; level: LogLevel }
  | { type: 'exit'; why: Departure }
  | { type: 'open-folder'; folder: string }
  | { type: 'release-folder'; folder: string }
  | { type: 'release-caller'; callerId: string }
  | { type: 'look-for-clojure'; folder: string }
  | { type: 'listen'; folder: string; ports: number[] }
  | { type: 'stop-listening'; folder: string }
  | { type: 'remove-port-file'; folder: string; port: number }
  | { type: 'announce-lists'; folder: string }
  /** Without variables, it gets the daemon's own. */
  | { type: 'start-repl'; folder: string; recipe: Recipe; variables?: Variables }
  | { type: 'await-repl-end'; folder: string; kind: ReplKind }
  | { type: 'stop-repls'; folder: string };

/** What effects resolve to. The others resolve to nothing. */
export interface EffectResults {
  'look-for-clojure': boolean;
  listen: [port: number, portFileProblem?: string];
  'start-repl': Address;
  /** The reason, when that REPL ends by itself. */
  'await-repl-end': string;
}

export type ResultOf<E extends Effect> = E['type'] extends keyof EffectResults ? EffectResults[E['type']] : void;

/** Those of `Keys` under which `T` has a `Value`. */
type Holding<T, Keys, Value> = Keys extends keyof T ? (T[Keys] extends Value ? Keys : never) : never;

/** The placeholders that are filled in with a `Value`, after an effect that gave a `Result`. */
type PlaceholderFor<Value, Result> =
  | Placeholder<{ from: 'setting'; folder: string; name: Holding<Settings, SettingName, Value> }>
  | (Result extends unknown[] ? Placeholder<{ from: 'nth'; index: Holding<Result, 0 | 1, Value> }> : never)
  | (Result extends Value ? Placeholder<{ from: 'result' }> : never);

type Template<A, Result = never> = {
  [Field in keyof A]: Field extends 'type' ? A[Field] : A[Field] | PlaceholderFor<A[Field], Result>;
};

type WithFollowUps<E> = E extends Effect
  ? E & { then?: Template<Action, ResultOf<E>>[]; failed?: Template<Action, string>[] }
  : never;

/** What a handler decides: the next db, more actions, and effects with the actions that follow them. */
export interface Decision {
  db?: Db;
  dxs?: Template<Action>[];
  fxs?: WithFollowUps<Effect>[];
}

export const setting = <Name extends SettingName>(
  folder: string,
  name: Name,
): Placeholder<{ from: 'setting'; folder: string; name: Name }> => new Placeholder({ from: 'setting', folder, name });

export const review = (folder: string): Action => ({ type: 'folder/review', folder });
