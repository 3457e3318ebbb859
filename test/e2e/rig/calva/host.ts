/** What the stand-in needs of an editor. main.ts puts VS Code here; tests without one keep these. */
export const host = {
  version: '2.0.612',
  activePath: () => '',
  askUser: (): PromiseLike<string | undefined> => Promise.resolve('typed by the user'),
  /** Resolves when the user lets the code go on. */
  debug: (): Promise<void> => Promise.resolve(),
};

/** Whether the Calva being imitated is at least 2.0.`patch`. */
export const since = (patch: number) => parseInt(host.version.split('.')[2]) >= patch;
