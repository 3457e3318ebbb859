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

export function isNewer(a: Build, b: Build): boolean {
  const rank = (build: Build): number[] => [...build.version.split('.', 3).map((n) => parseInt(n)), build.builtAt];
  const other = rank(b);
  return (
    (rank(a)
      .map((part, i) => part - other[i]!)
      .find(Boolean) ?? 0) > 0
  );
}
