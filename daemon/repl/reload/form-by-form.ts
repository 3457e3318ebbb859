// Reloads only the forms that need it, in a REPL that can look into its own namespaces.
import { existsSync } from 'node:fs';
import { analyseFile } from '../../clojure/analysis/analyse';
import { sourceFile } from '../../project/model/source-file';
import { errorText } from '../jobs/errors';
import type { Job } from '../jobs/job';
import type { ErrorFacts } from '../runtime/data';
import { type FormNode, Graph, isKept } from './graph';
import { Ledger, type News } from './ledger';
import { blockedBy, loadOrderOf, type Reloaded, type ReloadRequest, type Trouble } from './outcome';
import { planFor, type ReloadPlan, withCompanions } from './plan';
import type { Programs } from './programs';
import { adoptionOf, isRenewed, loadOf } from './requests';
import { type Source, sourceOf } from './source';
import type { Sources } from './sources';

/** A change can flow back to a namespace that was loaded earlier, as through a multimethod. */
const MAX_SWEEPS = 8;
const MAX_REWINDS = 100;
const MAX_NAMED = 8;

interface Survey {
  news: News;
  recorded?: string[];
  /** Loaded by someone else, at some time after `absentAt`. */
  unrecorded: { name: string; absentAt?: number }[];
  loadedByTests?: string[];
  fileless: string[];
  linksDirectly: boolean;
}

interface Load {
  news: News;
  /** The index of the first form that it did not get through. */
  reached: number;
  /** It stopped there, as forms that come earlier may have become due. */
  isRewound?: boolean;
  value?: string;
  failure?: { error: ErrorFacts; scratch: string[] };
}

export const listOf = (names: Iterable<string>): string => {
  const all = [...names];
  return all.slice(0, MAX_NAMED).join(', ') + (all.length > MAX_NAMED ? ` and ${all.length - MAX_NAMED} more` : '');
};

export class FormByForm {
  private readonly ledger: Ledger;
  private found!: Survey;
  private order: Source[] = [];
  private wanted = new Set<Source>();
  private knownGraph?: Graph;
  private rewinds = 0;
  private readonly heldBefore = new Set<string>();
  private readonly redefined = new Set<string>();
  private readonly outdated = new Set<string>();
  private readonly result: Reloaded = {
    reloaded: new Set(),
    troubles: new Map(),
    turn: 0,
    isAffectedSince: (name, turn) => this.graph.affectedSince(turn).has(name),
  };

  constructor(
    private readonly job: Job,
    private readonly programs: Programs,
    private readonly sources: Sources,
    private readonly wish: ReloadRequest,
  ) {
    this.ledger = job.state.part(Ledger);
    sources.loadedFrom = (name) => this.ledger.namespaces.get(name)?.path;
  }

  async run(): Promise<Reloaded> {
    await this.takeStock();
    const held = [...this.ledger.namespaces.keys()].flatMap((name) => this.sources.get(name) ?? []);
    for (const { name } of held) this.heldBefore.add(name);
    const { order, troubles } = loadOrderOf(this.job, this.sources, [...this.wish.roots, ...held]);
    [this.order, this.result.troubles] = [order, troubles];
    const lazy = new Set(this.wish.lazy?.concat(this.found.loadedByTests ?? []));
    this.result.lazy = held.filter(({ name }) => lazy.has(name));
    const roots = [...this.wish.roots, ...this.result.lazy];
    this.wanted = new Set(this.wish.isEverything ? order : this.sources.inLoadOrder(roots));
    await this.sweepToTheEnd();

    for (const source of order) if (!this.wanted.has(source)) troubles.delete(source.name);
    const { notes } = this.job;
    if (this.redefined.size > 0)
      notes.push(`${listOf(this.redefined)} had been redefined in the REPL; the files' definition is back.`);
    if (this.outdated.size > 0)
      notes.push(`${listOf(this.outdated)} kept a value made by older code; a new process would make it anew.`);
    return { ...this.result, turn: this.ledger.turn };
  }

  private get graph(): Graph {
    return (this.knownGraph ??= new Graph(this.ledger, this.order, this.found.linksDirectly));
  }

  private learn(news: News): void {
    this.ledger.update(news);
    this.knownGraph = undefined;
  }

  /** Makes the ledger cover every namespace of the project that the REPL has, and none whose file is gone. */
  private async takeStock(): Promise<void> {
    const { job, ledger, programs, sources } = this;
    const required = new Set(sources.inLoadOrder(this.wish.roots).flatMap(({ requires }) => requires));
    const others = [...required].filter((name) => !sources.get(name));
    const question = { known: ledger.known, own: sources.index.namespaces, others };
    this.found = await job.call<Survey>(programs.survey, 'survey', [question]);
    this.learn(this.found.news);
    const recorded = new Set(this.found.recorded);
    for (const [name, { path = '' }] of [...ledger.namespaces]) {
      if (recorded.has(name)) {
        if (sources.get(name) || (existsSync(path) && !sources.index.file(path))) continue;
        this.learn(await job.call<News>(programs.reload, 'unload-namespace', [{ known: ledger.known, name }]));
        this.result.reloaded.add(path);
      }
      ledger.forget(name);
    }
    const namespaces = this.found.unrecorded.flatMap(({ name, absentAt = sources.replStartedAt }) => {
      const source = sources.get(name);
      const loaded = source && this.asLoaded(source, absentAt);
      return source ? [adoptionOf(loaded ?? source, loaded !== undefined, sources)] : [];
    });
    if (namespaces.length === 0) return;
    this.learn(await job.call<News>(programs.adopt, 'adopt', [{ known: ledger.known, namespaces }]));
  }

  /** The text that someone else's load was of, if we know it. */
  private asLoaded(source: Source, absentAt: number): Source | undefined {
    if (source.changedAt <= absentAt) return source;
    const file = source.files[0]!;
    if (!file.original || file.original.changedAt > absentAt) return undefined;
    const analyses = analyseFile(file.path, file.original.text, { lintAs: this.sources.index.lintAs });
    const earlier = sourceFile({ ...file, ...file.original, isDirty: false }, analyses);
    const loaded = sourceOf(source.name, earlier, this.sources.setting);
    return loaded.changedAt <= absentAt ? loaded : undefined;
  }

  private async sweepToTheEnd(): Promise<void> {
    for (let sweeps = 0; await this.sweep(sweeps === 0); sweeps++) {
      if (sweeps < MAX_SWEEPS + Math.min(this.rewinds, MAX_REWINDS)) continue;
      return void this.job.notes.push('Some forms kept outdating each other, so a new process may behave differently.');
    }
  }

  /** Says whether there may be more to do. */
  private async sweep(isFirst: boolean): Promise<boolean> {
    const { troubles } = this.result;
    const { rewinds } = this;
    let hasWorked = false;
    for (const source of this.order) {
      if (!this.wanted.has(source)) {
        if (!this.ledger.namespaces.has(source.name) || !this.planOf(source).hasTaken) continue;
        const unwanted = this.sources.inLoadOrder([source]).filter((other) => !this.wanted.has(other));
        for (const other of unwanted) this.wanted.add(other);
        hasWorked = true;
        if (unwanted.some((other) => other !== source && planFor(this.graph, other).isNeeded)) return true;
      }
      const trouble =
        blockedBy(source, troubles) ??
        this.filelessRequire(source) ??
        (await this.bringInLine(source, isFirst && source === this.wish.named, () => (hasWorked = true)));
      if (trouble) troubles.set(source.name, trouble);
      if (this.rewinds > rewinds) break;
    }
    return hasWorked;
  }

  private planOf(source: Source): ReloadPlan {
    const plan = planFor(this.graph, source);
    if (!plan.isNeeded) this.ledger.settled.set(source, this.ledger.turn);
    for (const { form } of plan.outdated) this.outdated.add(this.nameOf(source, form));
    return plan;
  }

  private nameOf({ name }: Source, { defines, path, line }: FormNode['form']): string {
    return defines[0] ? `${name}/${defines[0]}` : `${this.job.project.display(path)}:${line}`;
  }

  private filelessRequire({ requires, files }: Source): Trouble | undefined {
    const name = requires.find((other) => this.found.fileless.includes(other) && !this.sources.get(other));
    const message = `It requires ${name}, which exists only in the REPL: no file on the class path has it.`;
    return name ? { path: files[0]!.path, message } : undefined;
  }

  private async bringInLine(source: Source, isNamed: boolean, onWork: () => void): Promise<Trouble | undefined> {
    let plan = this.planOf(source);
    if (isNamed && plan.due.size === 0) {
      const isExpression = ({ form, entry }: FormNode): boolean =>
        form.kind === 'effect' && !entry?.slots && entry?.holds !== 'resource';
      plan = { ...plan, due: new Set(plan.nodes.filter(isExpression)), isNeeded: true };
    }
    // Each load gets at least one form further.
    for (let loads = 0, { rewinds } = this; plan.isNeeded && loads <= source.forms.length + 1; loads++) {
      onWork();
      const trouble = await this.load(source, plan);
      if (trouble || this.rewinds > rewinds) return trouble;
      plan = this.planOf(source);
    }
    return undefined;
  }

  private async load(source: Source, plan: ReloadPlan): Promise<Trouble | undefined> {
    const { job, ledger, result } = this;
    const due = withCompanions(plan, source);
    const { path } = source.files[0]!;
    const hasDropped =
      plan.nodes.filter(({ entry }) => entry).length < (ledger.namespaces.get(source.name)?.entries.length ?? 0);
    if (this.heldBefore.has(source.name) || this.wish.isEverything) {
      for (const { form } of plan.due) result.reloaded.add(form.path);
      if (hasDropped) result.reloaded.add(path);
    }
    for (const node of due) {
      for (const name of node.entry?.redefined ?? []) this.redefined.add(name);
      if (node.form.isOnce && node.entry && !isKept(node) && !isRenewed(node))
        this.outdated.add(this.nameOf(source, node.form));
    }
    job.progress(`Loading ${job.project.display(path)}`);
    const request = {
      ...loadOf(source, plan.nodes, due, (name) => ledger.namespaces.has(name) || name === source.name),
      known: ledger.known,
      limits: source === this.wish.named ? job.wire.limits : undefined,
    };
    const { news, reached, isRewound, value, failure } = await job.call<Load>(
      this.programs.reload,
      'load-namespace',
      [request],
      () => job.progress(),
    );
    this.learn(news);
    if (isRewound) this.rewinds++;
    // New bodies for functions bring nothing that the plan has not foreseen.
    const isAsPlanned = !failure && reached === source.forms.length && news.stamps.length + news.touched.length === 0;
    if (isAsPlanned && [...due].every(({ form }) => form.kind === 'function') && !this.found.linksDirectly)
      ledger.settled.set(source, ledger.turn);
    if (value !== undefined && reached === source.forms.length) result.value = value;
    return failure && this.troubleAt(source.forms[reached]!, failure);
  }

  private troubleAt({ path, file, line }: FormNode['form'], { error, scratch }: NonNullable<Load['failure']>): Trouble {
    // The frames of the form itself say no more than its place.
    const frames = error.frames.filter((frame) => frame.line && !/\/(eval|fn)\b/.test(frame.name));
    const text = errorText(this.job, { ...error, frames, ...(!(error.file && error.line) && { file, line }) });
    const words = new Set(error.causes.flatMap(({ message = '' }) => message.split(/[\s/]/)));
    const missed = scratch.filter((name) => words.has(name.slice(name.indexOf('/') + 1)));
    const hint = missed.length > 0 ? `\n${listOf(missed)} is defined only in the REPL, not in a file.` : '';
    return { path, line, message: text + hint };
  }
}
