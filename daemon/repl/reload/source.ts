// A namespace as its files have it: the forms of its own file, with those of the parts that it loads in their places.
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Analysis, Context, FormFacts, Platform } from '../../clojure/analysis/facts';
import { Lines } from '../../clojure/syntax/lines';
import type { SourceFile } from '../../project/model/source-file';
import { digestOf, isAtLoad, type SourceForm, traitsOf } from './forms';

export interface Source {
  name: string;
  /** Its own file is the first. */
  files: SourceFile[];
  forms: SourceForm[];
  /** A digest of where its forms stand. */
  layout: string;
  /** The namespaces that loading it loads, in order. */
  requires: string[];
  /** Those, and all that its forms mention. */
  uses: Set<string>;
  /** When a file that it is made from last changed. Infinite while one is unsaved. */
  changedAt: number;
  /** Whether it follows from its own file alone. */
  isSelfContained: boolean;
}

export interface Setting {
  platform: Platform;
  /** Where files are looked for: the REPL's folder, and those of its class path. */
  folders: string[];
  file(path: string): SourceFile | undefined;
  nameInRepl(path: string): string;
}

export const analysisFor = ({ analyses }: SourceFile, platform: Platform): Analysis =>
  analyses.find((analysis) => analysis.platform === platform) ?? analyses[0]!;

class Builder {
  readonly source: Source;
  private readonly counts = new Map<string, number>();

  constructor(
    name: string,
    private readonly setting: Setting,
  ) {
    this.source = {
      name,
      files: [],
      forms: [],
      layout: '',
      requires: [],
      uses: new Set(),
      changedAt: 0,
      isSelfContained: true,
    };
  }

  addFile(file: SourceFile, context?: Context): void {
    const { source, setting } = this;
    source.files.push(file);
    source.changedAt = Math.max(source.changedAt, file.isDirty ? Infinity : file.changedAt);
    const lines = new Lines(file.text);
    const name = setting.nameInRepl(file.path);
    let flags = '';
    for (const { start, end, facts } of analysisFor(file, setting.platform).forms) {
      if (this.addParts(facts, file, context ?? facts.before)) continue;
      const traits = traitsOf(facts, context);
      const id = this.idOf(traits.digest, flags + traits.fileNames.map((read) => this.stampOf(read)).join(''));
      const { line, column } = lines.position(start);
      source.forms.push(
        Object.assign({ id, path: file.path, file: name, line, column, end: lines.lineAt(end) }, traits),
      );
      if (traits.isFlag && !facts.source.includes('*warn-on-')) flags += traits.digest;
      for (const required of facts.requires.filter(isAtLoad)) if (required.loads) this.addRequire(required.namespace);
      for (const used of traits.uses) source.uses.add(used);
    }
  }

  private addRequire(name: string): void {
    if (name.startsWith('"') || name === this.source.name || this.source.requires.includes(name)) return;
    this.source.requires.push(name);
    this.source.uses.add(name);
  }

  /** Takes the files of a plain `(load …)` in its place, and says whether it was one. */
  private addParts({ loads, usages }: FormFacts, file: SourceFile, context: Context): boolean {
    if (loads.length === 0 || usages.length !== 1 || usages[0]!.name !== 'load') return false;
    this.source.isSelfContained = false;
    const { folders, platform } = this.setting;
    const parts = loads.map(({ path }) =>
      (path.startsWith('/') ? folders : [dirname(this.source.files[0]!.path)])
        .flatMap((folder) =>
          ['.clj', '.cljc'].flatMap((ending) => this.setting.file(join(folder, path + ending)) ?? []),
        )
        .find((part) => part !== file && !this.source.files.includes(part)),
    );
    if (!parts.every((part) => part !== undefined)) return false;
    for (const part of parts) {
      const { namespace } = analysisFor(part, platform);
      if (namespace?.kind === 'ns' && namespace.name !== this.source.name) this.addRequire(namespace.name);
      else this.addFile(part, context);
    }
    return true;
  }

  private stampOf(fileName: string): string {
    this.source.isSelfContained = false;
    for (const folder of this.setting.folders) {
      try {
        const { size, ctimeMs } = statSync(join(folder, fileName));
        this.source.changedAt = Math.max(this.source.changedAt, ctimeMs);
        return `${size} ${ctimeMs}`;
      } catch {
        // It is in another folder, or names no file.
      }
    }
    return '';
  }

  private idOf(digest: string, circumstances: string): string {
    const base = circumstances ? digestOf(digest + circumstances) : digest;
    const count = this.counts.get(base) ?? 0;
    this.counts.set(base, count + 1);
    return count === 0 ? base : `${base}-${count}`;
  }
}

export function sourceOf(name: string, file: SourceFile, setting: Setting): Source {
  const builder = new Builder(name, setting);
  builder.addFile(file);
  const { source } = builder;
  source.layout = digestOf(file.path + source.forms.map(({ id, line }) => `${id} ${line}`).join());
  return source;
}
