// `make run`: the main job, step by step, through the real relay.
import { resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { TextContent } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../protocol/failure';
import { RELAY, show, withSample } from './sample';

/** Calls a tool, shows the call with its reply, and gives the reply's text. */
type ShownCall = (tool: string, input?: Record<string, unknown>) => Promise<string>;

async function asAgent(cwd: string, work: (call: ShownCall) => Promise<void>): Promise<void> {
  const client = new Client({ name: 'demo', version: '1' });
  const env = process.env as Record<string, string>;
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [RELAY], cwd, env }));
  try {
    await work(async (name, input = {}) => {
      const { content, isError } = await client.callTool({ name, arguments: input });
      const [{ text }] = content as [TextContent];
      console.log(`\n→ ${name} ${JSON.stringify(input)}\n${text}`);
      if (isError) throw new Error(`${name} failed.`);
      return text;
    });
    show('status');
  } finally {
    await client.close();
  }
}

async function onSample(call: ShownCall): Promise<void> {
  const filePath = 'src/shop/cart.cljc';
  const total = { code: '(total [{:price 50 :quantity 5}])', namespace: 'shop.cart' };
  // The last paren is missing on purpose.
  const newForm =
    '(defn total [items]\n  (let [sum (reduce + (map line-total items))]\n    (if (>= sum 200) (* sum 0.9) sum))';
  await call('clojure_run_tests');
  await call('clojure_find', { symbol: 'shop.cart/total', context: 1 });
  await call('clojure_evaluate_code', total);
  await call('clojure_edit_files', { edits: [{ type: 'replace', filePath, name: 'total', newForm }] });
  await call('clojure_load_file');
  await call('clojure_evaluate_code', total);
  // The check names the callers that a second parameter would break.
  const patch = { type: 'patch', filePath, oldText: '[items]', newText: '[items rate]' };
  await call('clojure_edit_files', { edits: [patch], dryRun: true });
  await call('clojure_rename', { symbol: 'shop.cart/total', to: 'order-total', test: true });
}

/** Leaves the user's project served by the user's own daemon, with a REPL. */
async function onProject(dir: string): Promise<void> {
  show('up', dir, '--repl');
  await asAgent(dir, async (call) => {
    const { sessions } = JSON.parse(await call('clojure_list_sessions')) as { sessions: { replSessionKey: string }[] };
    await call('clojure_evaluate_code', { code: '(+ 1 2)', replSessionKey: sessions[0]?.replSessionKey });
  });
}

const { DIR } = process.env;
(DIR ? onProject(resolve(DIR)) : withSample((dir) => asAgent(dir, onSample))).catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
