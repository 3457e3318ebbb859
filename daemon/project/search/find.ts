// The three things that a search can ask: where a name is, where a text is, and what the project has.
import { MB } from '../../../protocol/limits';
import { isInside } from '../../../protocol/platform/files';
import type { AnalysedForm } from '../../clojure/analysis/facts';
import { plural } from '../../support/plural';
import { Slices } from '../../support/slices';
import type { ProjectIndex } from '../model/project-index';
import { isDataFile } from '../model/source-file';
import type { Project } from '../project';
import { clueOf, type Hit, HitFinder, textOffsets } from './hits';
import { Reach, type Searched } from './reach';
import { type FileHits, moreFollows, pageOfHits, type PageOptions, type Section } from './rows';
import {
  isHostName,
  namesLike,
  spelled,
  type Subject,
  subjectsAnywhere,
  subjectsIn,
  unknownNamespace,
} from './subjects';

export interface SearchOptions extends Omit<PageOptions, 'display'> {
  paths?: string[];
  dependencies?: boolean;
}

/** Analysis takes a file of data as one form, which it cannot pause in. */
const MAX_ANALYSED_DATA = MB / 2;
/** More rows than fit a page. */
const MAX_KEPT_HITS = 10_000;
const MAX_NAMED_FILES = 5;
const MAX_DOC = 120;

const isDefinition = ({ kind }: Hit): boolean => kind === 'definition';

/** The files that define it come first. */
function sectionOf(subject: Subject, files: FileHits[]): Section {
  const defines = ({ hits }: FileHits): number => Number(hits.some(isDefinition));
  const all = files.flatMap(({ hits }) => hits);
  const definitions = all.filter(isDefinition).length;
  const counts = `${plural(definitions, 'definition')}, ${plural(all.length - definitions, 'use')}`;
  return { heading: `;; ${spelled(subject)}: ${counts}`, files: files.sort((a, b) => defines(b) - defines(a)) };
}

export class Search {
  private readonly slices = new Slices();
  private readonly reach: Reach;
  private readonly tooLarge = new Set<string>();

  constructor(
    private readonly project: Project,
    private readonly index: ProjectIndex,
    private readonly options: SearchOptions,
  ) {
    this.reach = new Reach(project, index, this.slices, options);
  }

  async symbol(written: string, namespace?: string): Promise<string> {
    const { index, slices } = this;
    if (namespace && index.filesAnywhere(namespace).length === 0) throw unknownNamespace(index, namespace);
    if (isHostName(index, written)) return this.text(written);
    const local = namespace ? subjectsIn(index, written, namespace) : [];
    const isElsewhere = namespace !== undefined && local.length === 0 && !written.includes('.');
    const gone: Subject[] = isElsewhere ? [{ kind: 'var', namespace, name: written }] : [];
    const subjects = local.length > 0 ? local : isElsewhere ? gone : await subjectsAnywhere(index, written, slices);
    const sections = await this.sectionsOf(subjects);
    const filled = sections.filter(({ files }) => files.length > 0);
    if (filled.length > 0) return this.page(filled, subjects.map(clueOf));
    const like = await namesLike(index, written, slices);
    const hint = like.length > 0 ? `. Did you mean ${like.join(' or ')}?` : '';
    const heading = `;; ${subjects.length === 1 ? spelled(subjects[0]!) : written}: 0 definitions, 0 uses${hint}`;
    return this.page([{ heading, files: [] }], subjects.map(clueOf));
  }

  async text(text: string): Promise<string> {
    const { offset } = this.options;
    const files: FileHits[] = [];
    const skipped = { before: 0, after: 0 };
    let count = 0;
    const firstLine = text.split(/\r?\n/, 1)[0]!;
    for await (const file of this.reach.having([firstLine])) {
      const hits: Hit[] = [];
      for (const at of textOffsets(file.text, text)) {
        if (count < offset) skipped.before++;
        else if (count >= offset + MAX_KEPT_HITS) skipped.after++;
        else hits.push({ offset: at, kind: 'text' });
        if (++count % MAX_KEPT_HITS === 0 && this.slices.isOver) await this.slices.next();
      }
      if (hits.length > 0) files.push({ file, hits });
    }
    const heading = `;; ${JSON.stringify(text.slice(0, MAX_DOC))}: ${plural(count, 'line')}`;
    return this.page([{ heading, files, skipped }], [firstLine]);
  }

  /** Each namespace, with its file and the first line of its docstring. */
  async map(): Promise<string> {
    const { offset, maxLength } = this.options;
    const rows: string[] = [];
    for await (const found of this.reach.having(['ns'])) {
      if (isDataFile(found.path)) continue;
      const form = (await this.reach.analysed(found)).analyses.find(({ namespace }) => namespace)?.namespace;
      const doc = form?.doc?.trim().split('\n', 1)[0]!.slice(0, MAX_DOC).trimEnd();
      if (form) rows.push(`${form.name} ${this.project.display(found.path)}${doc ? ` ;; ${doc}` : ''}`);
    }
    let page = `;; ${plural(rows.length, 'file')} with a namespace`;
    for (let i = offset; i < rows.length; i++) {
      if (i > offset && page.length + rows[i]!.length > maxLength) return `${page}\n${moreFollows(rows.length - i, i)}`;
      page += `\n${rows[i]}`;
    }
    return page;
  }

  private async sectionsOf(subjects: Subject[]): Promise<Section[]> {
    const { index, reach } = this;
    const finder = new HitFinder(index, subjects);
    const found = new Map(subjects.map((subject) => [subject, new Map<string, FileHits>()]));
    const add = (file: Searched, hitsBySubject: Map<Subject, Hit[]>, keep: (hit: Hit) => boolean): void => {
      for (const [subject, hits] of hitsBySubject) {
        if (hits.some(keep)) found.get(subject)!.set(file.path, { file, hits: hits.filter(keep) });
      }
    };
    // A dependency's definition is shown even where its uses were not asked for.
    const homes = subjects
      .filter(({ kind }) => kind !== 'keyword' && reach.isWholeProject)
      .map(({ namespace }) => namespace);
    for (const namespace of homes.filter((home) => index.filesOf(home).length === 0)) {
      for (const file of index.dependencies.filesOf(namespace)) add(file, finder.hitsIn(file), isDefinition);
    }
    const clues = [...new Set(subjects.map(clueOf))];
    const mayHideHits = ({ facts }: AnalysedForm): boolean =>
      facts.isPartial && clues.some((clue) => facts.source.includes(clue));
    for await (const file of reach.having(clues)) {
      const isLargeData = isDataFile(file.path) && file.text.length > MAX_ANALYSED_DATA;
      const analysed = isLargeData ? undefined : await reach.analysed(file);
      if (analysed) add(file, finder.hitsIn(analysed), () => true);
      if (!analysed || analysed.analyses.some(({ forms }) => forms.some(mayHideHits))) this.tooLarge.add(file.path);
    }
    return [...found].map(([subject, files]) => sectionOf(subject, [...files.values()]));
  }

  private async page(sections: Section[], clues: string[]): Promise<string> {
    const { index, project, reach } = this;
    const display = (path: string): string => project.display(path);
    const note = (what: string, paths: string[]): string[] => {
      const named = paths.filter((path) => reach.covers(path)).map(display);
      const more = named.length > MAX_NAMED_FILES ? ` and ${named.length - MAX_NAMED_FILES} more` : '';
      return named.length > 0 ? [`;; Not searched, ${what}: ${named.slice(0, MAX_NAMED_FILES).join(', ')}${more}`] : [];
    };
    const copies = index.copies.filter(
      ({ text, isIgnored }) => !isIgnored && clues.some((clue) => text.includes(clue)),
    );
    const isHidden = (root: string): boolean =>
      !isInside(project.folder, root) && index.files.some(({ path }) => isInside(root, path) && !project.mayShow(path));
    return [
      await pageOfHits(sections, { ...this.options, display }, this.slices),
      ...note('as they cannot be read', [...index.parts.unreadable.keys()]),
      ...note(
        "as they are outside the workspace and on no REPL's class path",
        index.roots.map(({ path }) => path).filter(isHidden),
      ),
      ...note('as only text is found in their very large forms', [...this.tooLarge]),
      ...note(
        'as they repeat a namespace of the source roots',
        copies.map(({ path }) => path),
      ),
    ].join('\n');
  }
}
