// A large project, and what a first call in it costs.
import { sourcesOf } from '../support/corpus';
import { type Home, project, write } from '../support/product';
import { succeeding, timeOf } from './measure';

export const LIBRARIES = ['instaparse', 'nrepl', 'test.check', 'tools.reader'];
const PREFIXES = /(?<![\w.-])(?=instaparse\.|nrepl\.|clojure\.test\.check|(?:clojure|cljs)\.tools\.reader)/g;

/** Real libraries, copied under other namespaces until there are this many bytes. */
export function projectOfSize(wanted: number) {
  const [sources, dir] = [sourcesOf(LIBRARIES), project()];
  let bytes = 0;
  for (let copy = 0; bytes < wanted; copy++) {
    for (const { path, text } of sources.filter((source) => !source.path.startsWith('META-INF'))) {
      write(dir, { [`src/c${copy}/${path}`]: text.replace(PREFIXES, `c${copy}.`) });
      bytes += text.length;
    }
  }
  return { dir, mb: bytes / 1e6 };
}

/** A new daemon's first call, and meanwhile the slowest answer in another folder. */
export async function coldCall(home: Home, dir: string, tool: string, input = {}) {
  await home.cli(['stop']);
  const [agent, other] = [await home.connect(dir), await home.connect(project({ 'a.clj': '(def a 1)' }))];
  const ask = () => succeeding(other.call('clojure_read_forms', { filePath: 'a.clj' }));
  await ask();
  const before = (await home.status()).memoryBytes;
  let [slowest, isDone] = [0, false];
  const asking = (async () => {
    while (!isDone) {
      slowest = Math.max(slowest, await timeOf(ask));
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  })();
  const time = await timeOf(() => succeeding(agent.call(tool, input, { timeout: 300_000 })));
  isDone = true;
  await asking;
  const memory = ((await home.status()).memoryBytes - before) / 1e6;
  await Promise.all([agent.close(), other.close()]);
  return { time, slowest, memory };
}
