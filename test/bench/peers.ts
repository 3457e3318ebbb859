// Each goal beside its peer or floor.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { connect } from 'node:net';
import { join } from 'node:path';
import datascript from 'datascript';
import { buildSync } from 'esbuild';
import parinfer from 'parinfer';
import { Decoder, encode } from '../../daemon/repl/nrepl/bencode';
import { sourcesOf } from '../support/corpus';
import { contents, type Home, project, ROOT, run, scratch } from '../support/product';
import { startJvm } from '../support/repls';
import { openWindow } from '../support/window';
import { messages, sourceOfSize, TARGET, target } from './inputs';
import { figure, medians, ms, quantile, row, succeeding, timeOf } from './measure';

const FILESYSTEM = join(ROOT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
const faster = (work, ours, peer, goal) => row(work, ms(ours), ms(peer), `${figure(peer / ours)}× as fast`, goal);

async function evaluation(home: Home) {
  const dir = project();
  const repl = await startJvm(dir);
  try {
    const agent = await home.connect(dir);
    const socket = connect({ port: repl.port, host: '127.0.0.1', noDelay: true });
    const decoder = new Decoder((reply: any) => reply.status?.includes('done') && socket.emit('done', reply));
    socket.on('data', (chunk) => decoder.push(chunk));
    const ask = async (message) => (socket.write(encode(message)), (await once(socket, 'done'))[0]);
    const session = (await ask({ op: 'clone' }))['new-session'];
    const [ours, peer] = await medians(
      200,
      (n) => succeeding(agent.evaluate(`(+ 1 ${n})`)),
      (n) => ask({ op: 'eval', session, code: `(+ 1 ${n})` }),
    );
    faster('A small evaluation on the JVM', ours, peer, '10×');
    socket.destroy();
  } finally {
    await repl.stop();
  }
}

const replacing = (agent, filePath, line) => (n) =>
  succeeding(agent.call('replace_top_level_form', { filePath, line, targetLineText: TARGET, newForm: target(n + 1) }));

async function edits(home: Home) {
  for (const [label, bytes, runs, goal] of [
    ['5 KB', 5e3, 400, '0.67×'],
    ['170 KB', 170e3, 200, '2×'],
    ['1.7 MB', 1.7e6, 40, '3×'],
  ] as const) {
    const { text, line } = sourceOfSize(bytes);
    const dir = project({ 'ours.clj': text, 'peer.clj': text });
    const agent = await home.connect(dir, { env: { PATH: '' } });
    const { client } = await home.connect(dir, { relay: [FILESYSTEM, dir] });
    const input = (n) => ({ path: join(dir, 'peer.clj'), edits: [{ oldText: target(n), newText: target(n + 1) }] });
    const [ours, peer] = await medians(runs, replacing(agent, 'ours.clj', line), (n) =>
      succeeding(client.callTool({ name: 'edit_file', arguments: input(n) })),
    );
    if (contents(dir, 'ours.clj') !== contents(dir, 'peer.clj')) throw new Error('The two edits differ.');
    faster(`Replace a form in ${label}`, ours, peer, goal);
  }
}

async function outline() {
  // Bundled, as in the product.
  const outfile = join(scratch(), 'outline.cjs');
  buildSync({ entryPoints: [join(ROOT, 'daemon/clojure/syntax/outline.ts')], outfile, bundle: true, format: 'cjs' });
  const bundled = createRequire(outfile)(outfile);
  const { text } = sourcesOf(['clojure']).find(({ path }) => path.endsWith('clojure/core.clj'))!;
  const [ours, peer] = await medians(
    60,
    () => bundled.outline(text),
    () => parinfer.indentMode(text),
  );
  faster('Check and outline `clojure/core.clj`', ours, peer, '5×');
}

async function start(home: Home) {
  const dir = project();
  async function timeToTools(options = {}) {
    let agent;
    const time = await timeOf(async () => (agent = await home.connect(dir, options)).client.listTools());
    await agent.close();
    return time;
  }
  const [warm, cold, peer] = [[], [], []] as number[][];
  for (let n = 0; n < 15; n++) {
    await home.cli(['stop']);
    cold.push(await timeToTools());
    peer.push(await timeToTools({ relay: [FILESYSTEM, dir] }));
    warm.push(await timeToTools());
  }
  faster('Start the relay and list the tools', quantile(warm, 0.5), quantile(peer, 0.5), '2×');
  faster('The same with no daemon', quantile(cold, 0.5), quantile(peer, 0.5), '1×');
}

/** The original's way: a transaction for each message, then a query and a transaction that trim to 1,000. */
function datascriptRate() {
  const connection = datascript.create_conn();
  const add = (line) =>
    datascript.transact(connection, [
      {
        'output/line': line,
        'output/category': 'evaluationOutput',
        'output/text': `request ${line}`,
        'output/timestamp': Date.now(),
      },
    ]);
  for (let line = 0; line < 1000; line++) add(line);
  const start = performance.now();
  for (let line = 1000; line < 2000; line++) {
    add(line);
    const rows = datascript
      .q('[:find ?e ?l :where [?e "output/line" ?l]]', datascript.db(connection))
      .sort((a, b) => a[1] - b[1]);
    datascript.transact(
      connection,
      rows.slice(0, -1000).map(([entity]) => [':db.fn/retractEntity', entity]),
    );
  }
  return 1e6 / (performance.now() - start);
}

async function output(home: Home) {
  const { text, line } = sourceOfSize(5e3);
  const [full, small] = [project(), project({ 'a.clj': text })];
  const agents = [await home.connect(full), await home.connect(small, { env: { PATH: '' } })];
  const [window, batch] = [await openWindow(home, [full]), messages(100_000)];
  const [time] = await medians(5, () => window.emit(batch));
  const [ours, peer] = [1e8 / time, datascriptRate()];
  row(
    'Output from a window into a full ring',
    `${figure(ours)}/s`,
    `${figure(peer)}/s`,
    `${figure(ours / peer)}× as fast`,
    '200×',
  );

  await (await openWindow(home, [small])).emit(messages(1000));
  const [many, few] = await medians(
    500,
    ...agents.map((agent) => () => succeeding(agent.call('clojure_repl_output_log', { limit: 10 }))),
  );
  row('Read the newest 10 of 100,000', ms(many), ms(few), `${figure(many / few)}× the time`, '1.5×');

  let flooding = true;
  const flood = (async () => {
    while (flooding) await window.emit(batch.slice(0, 20_000));
  })();
  const times: number[] = [];
  for (let n = 0; n < 500; n++) times.push(await timeOf(() => replacing(agents[1], 'a.clj', line)(n)));
  flooding = false;
  await flood;
  row('A small edit during a flood, 99th percentile', ms(quantile(times, 0.99)), '', '', '50 ms');
}

async function footprint(home: Home) {
  for (let n = 0; n < 10; n++) await home.cli(['up', project()]);
  const agent = await home.connect((await home.status()).folders[0].path);
  const bytes = Buffer.byteLength(JSON.stringify(await agent.client.listTools()));
  const ours = (await home.status()).memoryBytes / 1e6;
  const bare = Number((await run(process.execPath, ['-p', 'process.memoryUsage.rss()'])).stdout) / 1e6;
  row(
    'Memory with 10 idle folders',
    `${figure(ours)} MB`,
    `${figure(bare)} MB`,
    `${figure(ours / bare)}× the size`,
    '2.5×',
  );
  row('`tools/list`', `${figure(bytes)} bytes`, '', '', '12,000');
}

export const PEERS = { evaluation, edits, outline, start, output, footprint };
