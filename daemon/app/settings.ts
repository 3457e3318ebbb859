import { isInside } from '../../protocol/platform/files';
import { DEFAULT_SETTINGS, type Settings } from '../../protocol/settings';
import { type Db, windowsOf } from './db';

type Layer = Partial<Settings>;

/** Later layers win, except that none can turn evaluation back on. */
const layer = (...layers: Layer[]): Layer => ({
  ...(Object.assign({}, ...layers) as Layer),
  enableMcpReplEvaluation: layers.every((settings) => settings.enableMcpReplEvaluation !== false),
});

const vetoOf = (settings?: Layer): Layer => ({ enableMcpReplEvaluation: settings?.enableMcpReplEvaluation });

/** The settings in force for a folder and, if windows have it open, what they have sent. */
export function resolveSettings(db: Db, path: string, fromFile: Layer): { settings: Settings; sent?: Layer } {
  const ofWindows = windowsOf(db, path).map((id) => db.windows[id]!.folders.find((f) => f.path === path)!.settings);
  if (ofWindows.length > 0) {
    const sent = layer(...ofWindows.reverse());
    return { settings: layer(DEFAULT_SETTINGS, sent, vetoOf(fromFile)) as Settings, sent };
  }
  // Starting a client in a subproject must not be a way around its project's setting.
  const around = Object.entries(db.remembered).filter(([folder]) => isInside(folder, path));
  const vetoes = around.map(([, { windowSettings }]) => vetoOf(windowSettings));
  const lastSent = db.remembered[path]?.windowSettings ?? {};
  return { settings: layer(DEFAULT_SETTINGS, db.userSettings, ...vetoes, lastSent, fromFile) as Settings };
}
