// The Clojure that reloads, as namespaces of ours.
import { ERROR, RUNTIME, type RuntimeNamespace, runtimeNamespace } from '../runtime/namespaces';
import adopt from './clojure/adopt.cljc?raw';
import effects from './clojure/effects.cljc?raw';
import entries from './clojure/entries.cljc?raw';
import ledger from './clojure/ledger.cljc?raw';
import reload from './clojure/reload.cljc?raw';
import survey from './clojure/survey.cljc?raw';
import tables from './clojure/tables.cljc?raw';
import values from './clojure/values.cljc?raw';

export type Programs = Record<'ledger' | 'survey' | 'adopt' | 'reload', RuntimeNamespace>;

const known = new Map<RuntimeNamespace, Programs>();

/** `host` is the dialect's `calva-bd.host`. */
export function programsFor(host: RuntimeNamespace): Programs {
  if (!known.has(host)) {
    const below = [tables, values].map((source) => runtimeNamespace(source, [host]));
    const shared = runtimeNamespace(ledger, [ERROR, runtimeNamespace(effects, below)]);
    const using = (source: string): RuntimeNamespace => runtimeNamespace(source, [RUNTIME, shared]);
    const reloading = runtimeNamespace(reload, [using(entries)]);
    known.set(host, { ledger: shared, survey: using(survey), adopt: using(adopt), reload: reloading });
  }
  return known.get(host)!;
}
