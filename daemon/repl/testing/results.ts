// Gathers what a run reports, so that there is something true to say at any moment.
import type { Summary, TestFailure } from '../../../protocol/messages/tests';
import { errorText, fileNamed } from '../jobs/errors';
import type { Job } from '../jobs/job';
import type { Trouble } from '../reload/outcome';
import type { Source } from '../reload/source';
import type { ErrorFacts } from '../runtime/data';

const MAX_GROUPS = 20;
const MAX_ALSO = 5;

/** See dialects/runners/failures.cljc. */
interface Reported extends Pick<TestFailure, 'var' | 'file' | 'line' | 'expected' | 'actual' | 'diff' | 'message'> {
  testLine?: number;
  /** A line that may be of another file. */
  likelyLine?: number;
  thrown?: ErrorFacts;
  differsMore?: boolean;
}

export interface TestEvent {
  summary?: Summary;
  namespace?: string;
  running?: string;
  /** The outermost test that has failed, if the failure was in one. */
  failed?: string;
  failure?: Reported;
  stray?: string;
}

export class TestResults {
  /** By namespace: the tests that failed, or none when the namespace as a whole did. */
  readonly failed = new Map<string, Set<string>>();
  readonly strays = new Set<string>();
  running?: string;
  private namespace?: string;
  private counted: Summary = { test: 0, pass: 0, fail: 0, error: 0 };
  private readonly unloaded = new Map<Trouble, string[]>();
  private readonly groups = new Map<string, TestFailure & { others: Set<string> }>();

  constructor(
    private readonly job: Job,
    private readonly sourceOf: (name: string) => Source | undefined,
  ) {}

  get summary(): Summary {
    const { test, pass, fail, error } = this.counted;
    return { test, pass, fail, error: error + this.unloaded.size };
  }

  addTrouble(trouble: Trouble, namespace?: string): void {
    this.unloaded.set(trouble, [...(this.unloaded.get(trouble) ?? []), ...(namespace ? [namespace] : [])]);
    if (namespace) this.failed.set(namespace, new Set());
  }

  hear({ summary, namespace, running, failed, failure, stray }: TestEvent): void {
    const hasFailed = summary && summary.fail + summary.error > this.counted.fail + this.counted.error;
    this.counted = summary ?? this.counted;
    if (namespace) [this.namespace, this.running] = [namespace, undefined];
    this.running = running ?? this.running;
    if (stray) this.strays.add(stray);
    if (hasFailed) {
      const tests = this.failed.get(this.namespace!) ?? new Set();
      this.failed.set(this.namespace!, failed ? tests.add(failed) : tests);
    }
    if (failure) this.addFailure(failure);
    this.job.progress(namespace ? `Testing ${namespace}` : failure && `Failed: ${failure.var ?? this.namespace}`);
  }

  /** The fields of a reply. */
  fields(): { summary: Summary; failures: TestFailure[]; unlisted?: number } {
    const { project } = this.job;
    const unloaded = [...this.unloaded].map(([{ path, line, message }, namespaces]) => ({
      ...(message.includes(project.display(path)) ? {} : { file: project.display(path), line }),
      error: message,
      'not-run': shortened(namespaces),
    }));
    const groups = [...this.groups.values()].slice(0, MAX_GROUPS);
    const listed = groups.reduce((sum, { count = 1 }) => sum + count, 0);
    return {
      summary: this.summary,
      failures: [
        ...unloaded,
        ...groups.map(({ others, ...failure }) => ({ ...failure, also: shortened([...others]) })),
      ],
      unlisted: this.counted.fail + this.counted.error - listed || undefined,
    };
  }

  /** Failures are of one kind when they come from one assertion, or from one exception at one place. */
  private addFailure(reported: Reported): void {
    const { var: test, expected, thrown, diff, message, differsMore } = reported;
    // shadow-cljs gives a var that was evaluated at the REPL a file that is made from its namespace's name.
    const path =
      reported.file && (fileNamed(this.job, reported.file) ?? this.sourceOf(test?.split('/')[0] ?? '')?.files[0]?.path);
    const line = reported.line ?? this.lineWithinTest(reported, path) ?? reported.testLine;
    const [frame] = thrown?.frames ?? [];
    const kinds = thrown
      ? [JSON.stringify([thrown.causes.map(({ type, message }) => [type, message?.replace(/\d+/g, '')]), frame?.file])]
      : [`${test} ${line}`, JSON.stringify(diff ?? [expected, reported.actual])];
    const group = kinds.map((kind) => this.groups.get(this.aliases.get(kind) ?? '')).find(Boolean);
    if (group) {
      group.count = (group.count ?? 1) + 1;
      if (test && test !== group.var) group.others.add(test);
      return;
    }
    const key = String(this.groups.size);
    for (const kind of kinds) this.aliases.set(kind, key);
    this.groups.set(key, {
      var: test,
      file: path ? this.job.project.display(path) : reported.file,
      line,
      expected,
      actual: thrown ? errorText(this.job, withoutTestFrame(thrown, line)) : reported.actual,
      diff: differsMore ? [...diff!, { path: '… and more' }] : diff,
      message,
      others: new Set(),
    });
  }

  private readonly aliases = new Map<string, string>();

  private lineWithinTest({ var: test, testLine = 0, likelyLine = 0 }: Reported, path?: string): number | undefined {
    const forms = this.sourceOf(test?.split('/')[0] ?? '')?.forms ?? [];
    const form = forms.find((one) => one.path === path && one.line <= testLine && testLine <= one.end);
    return form && form.line <= likelyLine && likelyLine <= form.end ? likelyLine : undefined;
  }
}

const shortened = (names: string[]): string[] =>
  names.length > MAX_ALSO ? [...names.slice(0, MAX_ALSO), `and ${names.length - MAX_ALSO} more`] : names;

/** The failure's own file and line say it. */
const withoutTestFrame = (thrown: ErrorFacts, line: number | undefined): ErrorFacts => ({
  ...thrown,
  frames: thrown.frames.filter((frame) => frame.line !== line || !/\/(fn|eval)\b/.test(frame.name)),
});
