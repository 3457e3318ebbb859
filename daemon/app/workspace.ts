// The resources of one folder: its output, its direct REPL connections, and its settings file.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { readIfPresent, withoutBom } from '../../protocol/platform/files';
import { collectSettings, type Settings, SETTINGS_SECTION } from '../../protocol/settings';
import { OutputLog } from '../output/log';
import { DirectRepls } from '../repl/routes/discovery';

/** VS Code reads `{"a": {"b": 1}}` as `{"a.b": 1}`. */
function lookUp(tree: unknown, name: string): unknown {
  if (typeof tree !== 'object' || tree === null) return undefined;
  const values = Object.entries(tree).map(([key, value]): unknown =>
    key === name ? value : name.startsWith(`${key}.`) ? lookUp(value, name.slice(key.length + 1)) : undefined,
  );
  return values.findLast((value) => value !== undefined);
}

export class Workspace {
  readonly openedAt = Date.now();
  readonly direct: DirectRepls;
  private log?: OutputLog;
  private settingsStamp?: string;

  constructor(readonly path: string) {
    this.direct = new DirectRepls(path, (message) => this.output.stream(message));
  }

  get output(): OutputLog {
    return (this.log ??= new OutputLog(this.path));
  }

  /** The values in `.vscode/settings.json`, if it has changed since the last look. */
  changedSettings(): Partial<Settings> | undefined {
    const file = join(this.path, '.vscode/settings.json');
    let text = '';
    try {
      const stats = statSync(file, { throwIfNoEntry: false });
      const stamp = stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
      if (stamp === this.settingsStamp) return undefined;
      this.settingsStamp = stamp;
      text = readIfPresent(file) ?? '';
    } catch {
      // A file that cannot be read sets nothing.
      if (this.settingsStamp === 'unreadable') return undefined;
      this.settingsStamp = 'unreadable';
    }
    const tree: unknown = parse(withoutBom(text), [], { allowTrailingComma: true });
    // A cloned project must not widen access.
    return collectSettings((name) =>
      name === 'editor.additionalRoots' ? undefined : lookUp(tree, `${SETTINGS_SECTION}.${name}`),
    );
  }

  async close(): Promise<void> {
    await Promise.all(this.direct.all().map((repl) => repl.close()));
    this.log?.close();
  }
}
