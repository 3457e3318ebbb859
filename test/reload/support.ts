import { hasJvm } from '../support/needs';
import { startJvm, startNbb } from '../support/repls';

export const startQuickJvm = (dir) => startJvm(dir, ['-XX:TieredStopAtLevel=1']);

export const REPLS = [['nbb', startNbb], ...(hasJvm() ? [['jvm', startQuickJvm] as const] : [])] as const;

export function verdictOf({ status, summary, failures = [], text }) {
  if (status !== 'ok' && status !== 'failed') return text;
  if (failures.some(({ error }) => error)) return 'does not load';
  return summary.fail + summary.error > 0 ? 'fails' : 'passes';
}

export const testFile = (name, requires, body) =>
  `(ns ${name} (:require [clojure.test :refer [deftest is testing use-fixtures]] ${requires}))\n${body}\n`;
