import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { type Agent, Home, project } from './product';

/** A project with a connected agent, for the tests of one suite. */
export function served(files = {}, startRepl?) {
  const context = {} as { home: Home; dir: string; agent: Agent; repl: any };
  beforeAll(async () => {
    context.home = new Home();
    context.dir = project(files);
    context.repl = await startRepl?.(context.dir);
    context.agent = await context.home.connect(context.dir);
  });
  afterAll(async () => {
    await context.home.dispose();
    await context.repl?.stop();
  });
  return context;
}

export const SOON = { timeout: 15_000, interval: 50 };

/** A home whose daemon is stopped after the test. */
export function freshHome(...args: ConstructorParameters<typeof Home>) {
  const home = new Home(...args);
  onTestFinished(() => home.dispose());
  return home;
}
