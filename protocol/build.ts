export interface Build {
  version: string;
  builtAt: number;
  /** Rises when a change to messages.ts or handshake.ts would break another build. */
  protocol: number;
}

// Every bundle opens with this constant (esbuild.config.ts), so a bundle's build can be read without running it.
declare const CALVA_BD_BUILD: Build;

export const thisBuild = (): Build => CALVA_BD_BUILD;

export function buildOf(bundleText: string): Build | undefined {
  const stamp = /const CALVA_BD_BUILD = (\{.*?\});/.exec(bundleText)?.[1];
  return stamp === undefined ? undefined : (JSON.parse(stamp) as Build);
}

export const compareVersions = (a: string, b: string): number => {
  const [left, right] = [a, b].map((version) => version.split('.', 3).map((part) => parseInt(part) || 0));
  return [0, 1, 2].map((i) => (left![i] ?? 0) - (right![i] ?? 0)).find(Boolean) ?? 0;
};

export const isNewer = (a: Build, b: Build): boolean =>
  (compareVersions(a.version, b.version) || a.builtAt - b.builtAt) > 0;
