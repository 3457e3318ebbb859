export const quantile = (samples: number[], q) =>
  samples.toSorted((a, b) => a - b)[Math.floor((samples.length - 1) * q)];

export async function timeOf(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of each piece of work. They take turns, so that all meet the same machine, after a warm-up. */
export async function medians(runs, ...works: ((run: number) => unknown)[]) {
  const samples = works.map((): number[] => []);
  const warmUp = Math.ceil(runs / 2);
  for (let run = 0; run < warmUp + runs; run++) {
    for (const [i, work] of works.entries()) samples[i].push(await timeOf(() => work(run)));
  }
  return samples.map((times) => quantile(times.slice(warmUp), 0.5));
}

export const figure = (n) => (n >= 100 ? Math.round(n).toLocaleString('en') : n.toPrecision(n >= 10 ? 3 : 2));
export const ms = (n) => `${figure(n)} ms`;
export const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

export function table(...headings) {
  console.log();
  row(...headings);
  row(...headings.map(() => '---'));
}

/** A failure is quick, and must not pass for a result. */
export async function succeeding(call: Promise<any>) {
  const reply = await call;
  if (reply.isError || reply.code) throw new Error(JSON.stringify(reply).slice(0, 500));
  return reply;
}
