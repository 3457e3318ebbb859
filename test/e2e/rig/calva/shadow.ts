import { since } from './host';

export interface Build {
  buildId: string;
  isActive?: boolean;
  runtimes?: { runtimeId: number; description?: string; lastActivity?: number }[];
}

/** The first build is the connected one, and its first runtime the selected one. */
export const selected = (builds?: Build[]) => ({
  build: builds?.[0]?.buildId,
  runtimeId: builds?.[0]?.runtimes?.[0]?.runtimeId,
});

/** Where an evaluation runs, and what Calva says about that: the two differ from 2.0.592 to 2.0.607. */
export function aim(builds?: Build[], targetRuntimeId?: number) {
  const { build, runtimeId } = selected(builds);
  const claimed = targetRuntimeId ?? runtimeId;
  return {
    ranIn: builds && since(608) ? claimed : runtimeId,
    shadowTags: since(592) && claimed !== undefined ? { shadowBuild: build, shadowRuntimeId: claimed } : {},
  };
}

export const describeBuilds = (builds: Build[]) =>
  builds.map(({ buildId, isActive = true, runtimes = [] }, index) => ({
    buildId,
    isActive,
    isCurrentlyConnected: index === 0,
    runtimes: runtimes
      .map((runtime) => ({
        description: `Browser ${runtime.runtimeId}`,
        buildId,
        host: 'localhost',
        workerId: index,
        sinceInst: 0,
        sinceDescription: 'a while ago',
        ...runtime,
      }))
      .sort((a, b) => (b.lastActivity ?? 0) - (a.lastActivity ?? 0)),
  }));
