// A test run: reloads, runs what was asked for, and says what it left out.
import { Failure } from '../../../protocol/failure';
import { reloadingOf } from '../dialects/reloading';
import type { Job } from '../jobs/job';
import { ensureNamespace } from '../jobs/namespaces';
import { listOf } from '../reload/form-by-form';
import { blockedBy, type Reloaded } from '../reload/outcome';
import { programsFor } from '../reload/programs';
import { describeTrouble, editedSources, reload, reloadedFiles } from '../reload/reload';
import type { Source } from '../reload/source';
import { Sources } from '../reload/sources';
import { toEdn } from '../runtime/data';
import { type RuntimeNamespace, runtimeNamespace } from '../runtime/namespaces';
import testing from './clojure/testing.cljc?raw';
import { discoverTests } from './discovery';
import { guardedIn, lazilyLoaded, unrequiredUses } from './freshness';
import { type TestEvent, TestResults } from './results';

/** Names have been checked to read as single symbols. */
export interface TestSelection {
  namespaces?: string[];
  vars?: string[];
  include?: string[];
  exclude?: string[];
  only?: 'failed' | 'affected';
  /** Only the tests that these files can affect. The files are loaded too. */
  edited?: string[];
}

interface Wanted {
  name: string;
  only?: string[];
}

interface Run extends Pick<TestEvent, 'summary'> {
  namespaces: { name: string; tests: string[]; unselected: number; hasHook: boolean }[];
  /** Tests that no file has. */
  scratch?: string[];
}

const programs = new Map<RuntimeNamespace, RuntimeNamespace>();

const testingFor = (host: RuntimeNamespace, runner: RuntimeNamespace): RuntimeNamespace =>
  programs.get(host) ?? programs.set(host, runtimeNamespace(testing, [programsFor(host).ledger, runner])).get(host)!;

class History {
  /** By namespace: the tests that failed when they last ran, or none when the namespace as a whole did. */
  readonly failed = new Map<string, Set<string>>();
  /** The turn at which all of a namespace's tests last passed. */
  readonly passed = new Map<string, number>();
  hasRun = false;
}

class TestRun {
  private readonly results: TestResults;
  private readonly history: History;

  constructor(
    private readonly job: Job,
    private readonly sources: Sources,
    private readonly selection: TestSelection,
  ) {
    this.results = new TestResults(job, (name) => sources.get(name));
    this.history = job.state.part(History);
  }

  async run(): Promise<Record<string, unknown>> {
    const { job, sources, results, selection } = this;
    let wanted = this.choose();
    const roots = wanted.flatMap(({ name }) => sources.get(name) ?? []);
    const edited = editedSources(job, sources, selection.edited ?? []);
    const lazy = lazilyLoaded(sources, sources.inLoadOrder(roots));
    const outcome = await reload(job, sources, { roots: [...roots, ...edited], lazy });
    for (const { files } of roots) outcome.reloaded.delete(files[0]!.path);
    for (const path of selection.edited ?? []) outcome.reloaded.delete(path);
    const reloaded = reloadedFiles(job, outcome);
    job.resultsSoFar = () => ({ ...results.fields(), running: results.running, reloaded });
    const required = sources.inLoadOrder(roots);
    wanted = await this.loadedAmong(wanted, required, edited, outcome);
    if (selection.only === 'affected') wanted = this.affectedAmong(wanted, outcome);

    const run = wanted.length > 0 ? await this.execute(wanted, required) : { namespaces: [] };
    results.hear({ summary: run.summary });
    job.resultsSoFar = undefined;
    this.remember(wanted, run, outcome);
    this.explainGaps(wanted, run);
    return { ...results.fields(), reloaded };
  }

  private choose(): Wanted[] {
    const { namespaces = [], vars = [], only } = this.selection;
    const owners = new Set(vars.map((name) => name.split('/')[0]!));
    const named = [
      ...[...new Set(namespaces)].map((name) => ({ name })),
      ...[...owners].map((name) => ({ name, only: vars.filter((test) => test.startsWith(`${name}/`)) })),
    ];
    const wanted = named.length > 0 ? named : this.discover();
    if (only !== 'failed') return wanted;
    if (!this.history.hasRun) {
      this.job.notes.push('No earlier run is known, so all were run.');
      return wanted;
    }
    return wanted.flatMap((one: Wanted) => {
      const failed = this.history.failed.get(one.name);
      if (!failed?.size) return failed ? [one] : [];
      return [{ name: one.name, only: [...failed].filter((test) => one.only?.includes(test) ?? true) }];
    });
  }

  private discover(): Wanted[] {
    const { job, sources, selection } = this;
    const found = discoverTests(job, sources);
    for (const trouble of found.troubles) this.results.addTrouble(trouble);
    const elsewhere = listOf(found.elsewhere.map((path) => job.project.display(path) || '.'));
    const aside = elsewhere && `The tests in ${elsewhere} are for another REPL, and were not run.`;
    if (found.sources.length === 0 && found.troubles.length === 0 && !selection.edited) {
      const why = `No test namespace for ${job.session.key} was found in ${job.project.folder}. ${aside}`;
      throw new Failure(why.trim(), 'Name them in namespaces.');
    }
    if (aside && !selection.edited && !selection.only) job.notes.push(aside);
    return found.sources.filter(this.isReachedByEdit()).map(({ name }) => ({ name }));
  }

  /** Who reads a data file, or needed one that is gone, cannot be told. */
  private isReachedByEdit(): (source: Source) => boolean {
    const { sources, selection } = this;
    const names = selection.edited?.map((path) => sources.index.file(path)?.namespace);
    if (!names || names.includes(undefined)) return () => true;
    const reached = new Set(names);
    return (test) => {
      const required = sources.inLoadOrder([test]);
      return required.some(({ name, uses }) => reached.has(name) || [...uses].some((used) => reached.has(used)));
    };
  }

  private async loadedAmong(
    wanted: Wanted[],
    required: Source[],
    edited: Source[],
    outcome: Reloaded,
  ): Promise<Wanted[]> {
    const { job, sources, results } = this;
    const troubles = new Map(outcome.troubles);
    const unrequired = unrequiredUses(sources, required);
    for (const source of required) {
      const trouble = blockedBy(source, troubles) ?? unrequired.get(source.name);
      if (trouble) troubles.set(source.name, trouble);
    }
    const loaded: Wanted[] = [];
    for (const one of wanted) {
      const trouble = troubles.get(one.name);
      if (trouble) results.addTrouble(trouble, one.name);
      else loaded.push(one);
      if (!sources.get(one.name)) await ensureNamespace(job, one.name);
    }
    const isNeeded = new Set(wanted.map(({ name }) => troubles.get(name)));
    const counts = new Set([...edited, ...(outcome.lazy ?? [])].map(({ name }) => troubles.get(name)));
    for (const trouble of new Set(troubles.values())) {
      if (isNeeded.has(trouble)) continue;
      if (counts.has(trouble) || this.selection.edited) results.addTrouble(trouble);
      else job.notes.push(`Outside these tests, this no longer loads: ${describeTrouble(job, trouble)}`);
    }
    return loaded;
  }

  private affectedAmong(wanted: Wanted[], outcome: Reloaded): Wanted[] {
    return wanted.filter(({ name }) => {
      const turn = this.history.passed.get(name);
      return turn === undefined || outcome.isAffectedSince(name, turn);
    });
  }

  private execute(wanted: Wanted[], required: Source[]): Promise<Run> {
    const { job, selection } = this;
    const { host, runner } = reloadingOf(job.dialect);
    const selectors = { include: selection.include, exclude: selection.exclude };
    const hear = (event: TestEvent): void => this.results.hear(event);
    if (!host) {
      const namespaces = wanted.map((one) => `(assoc ${toEdn(one)} :interns (ns-interns '${one.name}))`);
      return job.query(`(${runner.name}/run [${namespaces.join(' ')}] ${toEdn(selectors)})`, [runner], hear);
    }
    const names = new Set(required.map(({ name }) => name));
    const others = this.sources.index.namespaces.filter((name) => !names.has(name));
    const fresh = { guarded: guardedIn(required), required: [...names], others };
    return job.call(testingFor(host, runner), 'run', [wanted, selectors, fresh], hear);
  }

  private remember(wanted: Wanted[], run: Run, { turn }: Reloaded): void {
    const { failed, passed } = this.history;
    for (const [i, { name, tests, unselected }] of run.namespaces.entries()) {
      const stillFailing = [...(failed.get(name) ?? [])].filter(
        (test) => !tests.includes(test) && unselected > 0 && !wanted[i]!.only?.includes(test),
      );
      if (stillFailing.length > 0) failed.set(name, new Set(stillFailing));
      else failed.delete(name);
      if (unselected === 0) passed.set(name, turn);
    }
    for (const [name, tests] of this.results.failed) {
      failed.set(name, tests.size > 0 ? new Set([...(failed.get(name) ?? []), ...tests]) : tests);
      passed.delete(name);
    }
    this.history.hasRun = true;
  }

  /** No test is skipped in silence. */
  private explainGaps(wanted: Wanted[], run: Run): void {
    const { job, results, selection } = this;
    const { vars = [], namespaces = [], include, exclude, only, edited } = selection;
    const ran = new Set(run.namespaces.flatMap(({ tests }) => tests));
    const isLoaded = (test: string): boolean => wanted.some(({ name }) => test.startsWith(`${name}/`));
    const missing = include || exclude || only ? [] : vars.filter((test) => isLoaded(test) && !ran.has(test));
    const empty = run.namespaces
      .filter(({ tests, unselected, hasHook }) => tests.length + unselected === 0 && !hasHook)
      .map(({ name }) => name)
      .filter((name) => namespaces.includes(name) || name.endsWith('-test'));
    const unselected = include || exclude ? run.namespaces.reduce((sum, one) => sum + one.unselected, 0) : 0;
    const scratch = run.scratch ?? [];
    const gaps = [
      missing.length > 0 && `There is no test named ${missing.join(' or ')}.`,
      empty.length > 0 && `There are no tests in ${listOf(empty)}.`,
      unselected > 0 && `The selectors left out ${unselected} of the tests.`,
      scratch.length > 0 &&
        `${listOf(scratch)} is in no file, so it ${scratch.some((test) => ran.has(test)) ? 'ran only as it was named' : 'was not run'}.`,
      ...[...results.strays].map((stray) => `The method ${stray}, so the tests went without it.`),
    ].filter((gap) => gap !== false);
    const { test, pass, fail, error } = results.summary;
    if (test + pass + fail + error > 0) job.notes.push(...gaps);
    else if (only || edited)
      job.notes.push(...gaps, only === 'failed' ? 'No test has failed.' : 'No test is affected.');
    else throw new Failure(gaps.join(' ') || 'No test was run.', 'Check the names with clojure_read_forms.');
  }
}

export const runTests = async (job: Job, selection: TestSelection): Promise<Record<string, unknown>> =>
  new TestRun(job, await Sources.of(job), selection).run();
