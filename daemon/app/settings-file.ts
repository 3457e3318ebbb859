// A folder's .vscode/settings.json, which also counts when no window has the folder open.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { readIfPresent, withoutBom } from '../../protocol/platform/files';
import { collectSettings, type Settings, SETTINGS_SECTION } from '../../protocol/settings';

/** VS Code reads `{"a": {"b": 1}}` as `{"a.b": 1}`. */
function lookUp(tree: unknown, name: string): unknown {
  if (typeof tree !== 'object' || tree === null) return undefined;
  const values = Object.entries(tree).map(([key, value]): unknown =>
    key === name ? value : name.startsWith(`${key}.`) ? lookUp(value, name.slice(key.length + 1)) : undefined,
  );
  return values.findLast((value) => value !== undefined);
}

export class SettingsFile {
  private readonly path: string;
  private stamp?: string;

  constructor(folder: string) {
    this.path = join(folder, '.vscode/settings.json');
  }

  /** Its values, if it has changed since the last look. */
  changed(): Partial<Settings> | undefined {
    let text = '';
    try {
      const stats = statSync(this.path, { throwIfNoEntry: false });
      const stamp = stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
      if (stamp === this.stamp) return undefined;
      this.stamp = stamp;
      text = readIfPresent(this.path) ?? '';
    } catch {
      // A file that cannot be read sets nothing.
      if (this.stamp === 'unreadable') return undefined;
      this.stamp = 'unreadable';
    }
    const tree: unknown = parse(withoutBom(text), [], { allowTrailingComma: true });
    // A cloned project must not widen access.
    return collectSettings((name) =>
      name === 'editor.additionalRoots' ? undefined : lookUp(tree, `${SETTINGS_SECTION}.${name}`),
    );
  }
}
