// The events are shaped as each agent's documentation or source has them.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { afterAll, describe, expect, test } from 'vitest';
import { contents, Home, project, run, scratch, write } from '../support/product';

const home = new Home({ CODEX_HOME: scratch(), CLAUDE_PROJECT_DIR: '' });
afterAll(() => home.dispose());

const FILE = 'src/shop/cart.clj';
const OLD = `(ns shop.cart)

(defn pay [total fee]
  (+ total fee))

(defn checkout [items]
  (let [total (reduce + items)]
    (pay (max total 0) 2)))
`;
const LINE = '    (pay (max total 0) 2)))';
const patchOf = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');

/** The events for replacing `old` by `written` in a file that was `before`. */
const AGENTS = {
  'claude-code': ({ cwd, before, old, written }) => [
    {
      hook_event_name: 'PostToolUse',
      cwd,
      tool_name: 'Edit',
      tool_input: { file_path: join(cwd, FILE), old_string: old, new_string: written },
      tool_response: { originalFile: before },
    },
  ],
  codex: ({ cwd, old, written }) => [
    {
      hook_event_name: 'PostToolUse',
      cwd,
      tool_name: 'apply_patch',
      tool_input: {
        command: patchOf(`*** Update File: ${FILE}`, '@@', old.replace(/^/gm, '-'), written.replace(/^/gm, '+')),
      },
      tool_response: 'Success',
    },
  ],
  cursor: ({ cwd, old, written }) => {
    const common = { conversation_id: cwd, workspace_roots: [cwd] };
    const file_path = join(cwd, FILE);
    return [
      { ...common, hook_event_name: 'afterFileEdit', file_path, edits: [{ old_string: old, new_string: written }] },
      { ...common, hook_event_name: 'postToolUse', tool_name: 'Write', tool_input: { file_path } },
    ];
  },
  gemini: ({ cwd, before, old, written }) => [
    {
      hook_event_name: 'AfterTool',
      cwd,
      tool_name: 'replace',
      tool_input: { file_path: FILE, old_string: old, new_string: written },
      tool_response: { llmContent: 'Done', returnDisplay: { originalContent: before } },
    },
  ],
};

async function send(event, options = {}) {
  const input = typeof event === 'string' ? event : JSON.stringify(event);
  const { code, stdout, stderr } = await home.cli(['hook'], { input, ...options });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const answer = stdout ? JSON.parse(stdout) : undefined;
  return { answer, said: answer?.additional_context ?? answer?.hookSpecificOutput.additionalContext ?? '' };
}

/** Edits as the agent's own tool would, and then runs the hook. */
async function edit(agent, written, { before = OLD, old = LINE, saved = (text) => text, files = {} } = {}) {
  const text = saved(before.replace(old, written));
  const cwd = project({ ...files, [FILE]: text });
  const events = AGENTS[agent]({ cwd, before: saved(before), old, written });
  for (const event of events.slice(0, -1)) expect((await send(event)).answer).toBeUndefined();
  return { ...(await send(events.at(-1))), cwd, events, text, after: contents(cwd, FILE) };
}

const claudeWrite = (cwd, name, originalFile) => ({
  hook_event_name: 'PostToolUse',
  cwd,
  tool_name: 'Write',
  tool_input: { file_path: join(cwd, name), content: contents(cwd, name) },
  tool_response: { originalFile },
});

describe.each(Object.keys(AGENTS))('%s', (agent) => {
  test('has a slip repaired, in a file with CRLF and a byte order mark, and is told in its own protocol', async () => {
    const saved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    const { answer, said, after, events } = await edit(agent, '    (pay (inc total 3)))', { saved });
    expect(after).toBe(saved(OLD.replace(LINE, '    (pay (inc total) 3)))')));
    expect(said).toContain('line 8, column 20: added )');
    expect(said).toContain('8: (pay (inc total) 3)))');
    const hookSpecificOutput = { hookEventName: events[0].hook_event_name, additionalContext: said };
    expect(answer).toEqual(agent === 'cursor' ? { additional_context: said } : { hookSpecificOutput });
  });

  test('is told the findings that it added, in any file, and not those that were there', async () => {
    const files = { 'src/shop/api.clj': '(ns shop.api (:require [shop.cart :as cart]))\n(cart/pay 1 2)\n' };
    const before = `${OLD}(older-fault)\n`;
    const { said, after, text } = await edit(agent, '(defn pay [total fee _tax]', {
      before,
      old: '(defn pay [total fee]',
      files,
    });
    expect(said).toMatch(/src\/shop\/api\.clj:2:\d+: /);
    expect(said).toMatch(/src\/shop\/cart\.clj:8:\d+: /);
    expect(said).not.toContain('older-fault');
    expect(after).toBe(text);
  });

  test('hears nothing of a clean edit', async () => {
    expect((await edit(agent, '    (pay total 3)))')).answer).toBeUndefined();
  });
});

test('a repair is an edit that can be undone', async () => {
  const { said, cwd, text } = await edit('claude-code', '    (pay total 3))');
  const [, id] = /undo edit (\w+)/.exec(said)!;
  expect((await home.cli(['edits'], { cwd })).stdout).toMatch(new RegExp(`${id}.*claude-code-hook`));
  expect((await home.cli(['undo', id], { cwd })).code).toBe(0);
  expect(contents(cwd, FILE)).toBe(text);
});

test.each([
  ['a lost quote', '    (pay "total 2)))', /Line 8, column 10: this string is never closed.*\n8: \(pay "total 2\)\)\)/],
  ['a repair that would add a finding', '    (pay totl 2))', /would add a finding.*totl[^]*8: \(pay totl 2\)\)\)/],
  ['a doubt', '    (pay total 2)\n    (str (.format total 2)))', /More than one repair[^]*- line 9[^]*- line 9/],
])('%s leaves the text as the agent wrote it', async (_, written, message) => {
  const { said, after, text } = await edit('codex', written);
  expect(said).toMatch(message);
  expect(after).toBe(text);
});

test('a form that was broken before, and that the edit did not touch, is not repaired', async () => {
  const { said, after, text } = await edit('codex', '    (pay total 3)))', { before: OLD.replace('fee))', 'fee)') });
  expect(said).toContain('Line 3, column 1');
  expect(after).toBe(text);
});

test('the old text decides a slip on a line that stayed', async () => {
  const old = '(ns shop.cart)\n\n(defn f [a g h]\n  (println a)\n  (g (h a) a))\n';
  const cwd = project({ [FILE]: old.replace('println', 'prn').replace('(h a)', '(h a') });
  await send(claudeWrite(cwd, FILE, old));
  expect(contents(cwd, FILE)).toBe(old.replace('println', 'prn'));
});

test('a file that breaks off is not completed', async () => {
  const text = OLD.slice(0, OLD.indexOf('uce +'));
  const cwd = project({ [FILE]: text });
  expect((await send(claudeWrite(cwd, FILE, OLD))).said).toContain('does not read');
  expect(contents(cwd, FILE)).toBe(text);
});

test('a patch may add, move and delete files', async () => {
  const cwd = project({
    'src/a.clj': '(ns a)\n(defn f [x]\n  (inc x)\n',
    'src/c.clj': '(def c\n  [1 2)',
    'notes.md': '(',
  });
  const command = patchOf(
    ...['*** Add File: src/a.clj', '+(ns a)', '+(defn f [x]', '+  (inc x)', '*** Delete File: src/gone.clj'],
    ...[
      '*** Update File: src/b.clj',
      '*** Move to: src/c.clj',
      '@@',
      ' (def c',
      '-  [1])',
      '+  [1 2)',
      '*** End of File',
    ],
    ...['*** Add File: notes.md', '+('],
  );
  await send({ hook_event_name: 'PostToolUse', cwd, tool_name: 'apply_patch', tool_input: { command } });
  const after = ['src/a.clj', 'src/c.clj', 'notes.md'].map((name) => contents(cwd, name));
  expect(after).toEqual(['(ns a)\n(defn f [x]\n  (inc x))\n', '(def c\n  [1 2])', '(']);
});

test("Cursor's second report of one edit is not answered, and may start with a byte order mark", async () => {
  const { said, events, cwd } = await edit('cursor', '    (pay total)))');
  expect(said).toContain('cart.clj:8');
  expect((await send(events[1])).answer).toBeUndefined();
  write(cwd, { [FILE]: `${OLD}(inc 1\n` });
  expect((await send(`\uFEFF${JSON.stringify(events[1])}`)).said).toContain('repaired');
});

test.skipIf(process.platform === 'win32')('a file outside the project is left alone', async () => {
  const outside = write(scratch(), { 'a.clj': '(inc 1' });
  const cwd = project();
  symlinkSync(join(outside, 'a.clj'), join(cwd, 'a.clj'));
  expect((await send(claudeWrite(cwd, 'a.clj', null))).answer).toBeUndefined();
  expect(contents(outside, 'a.clj')).toBe('(inc 1');
});

test('other files, other events and bad input get no answer, and start no daemon', async () => {
  const cwd = project({ 'a.py': '(', 'a.clj': '(inc 1' });
  const env = { CALVA_BD_HOME: join(scratch(), 'home') };
  const before = { ...claudeWrite(cwd, 'a.clj', null), hook_event_name: 'PreToolUse' };
  for (const event of [
    claudeWrite(cwd, 'a.py', null),
    before,
    { ...before, hook_event_name: 'PostToolUse', tool_input: 1 },
    '',
    'null',
    '{',
  ]) {
    expect((await send(event, { env })).answer).toBeUndefined();
  }
  expect(existsSync(env.CALVA_BD_HOME)).toBe(false);
});

test('a daemon that cannot start does not disturb the agent', async () => {
  const cwd = project({ 'a.clj': '(inc 1' });
  const env = { CALVA_BD_HOME: join(cwd, 'deps.edn', 'home') };
  expect((await send(claudeWrite(cwd, 'a.clj', null), { env })).answer).toBeUndefined();
});

describe('setup --hooks', () => {
  test.each([
    ['claude-code', '.claude/settings.json', ({ PostToolUse }) => PostToolUse[0].hooks[0]],
    ['codex', '.codex/hooks.json', ({ PostToolUse }) => PostToolUse[0].hooks[0]],
    ['cursor', '.cursor/hooks.json', ({ postToolUse }) => postToolUse[0]],
    ['gemini', '.gemini/settings.json', ({ AfterTool }) => AfterTool[0].hooks[0]],
  ])('writes an entry for %s that works, here and on a machine without calva-bd', async (client, file, handlerIn) => {
    const cwd = project({ [FILE]: OLD.replace(LINE, '    (pay total 3))') });
    expect((await home.cli(['setup', client, '--hooks'], { cwd })).code).toBe(0);
    const config = contents(cwd, file);
    expect(config).not.toContain(home.dir);
    const { command } = handlerIn(JSON.parse(config).hooks);
    const input = JSON.stringify(AGENTS[client]({ cwd, before: OLD, old: LINE, written: '    (pay total 3))' }).at(-1));
    const fire = (env) => run(command, [], { shell: true, cwd, input, env: { ...home.env, ...env } });
    expect(await fire({ CALVA_BD_HOME: scratch() })).toEqual({ code: 0, stdout: '', stderr: '' });
    expect((await fire({})).stdout).toContain('repaired');
  });

  test("keeps the user's settings, comments and hooks, and adds ours once", async () => {
    const theirs = { matcher: 'Bash', hooks: [{ type: 'command', command: 'true' }] };
    const file = '.claude/settings.json';
    const cwd = project({
      [file]: `{\n\t// mine\n\t"model": "x",\n\t"hooks": {"PostToolUse": [${JSON.stringify(theirs)}]}\n}\n`,
    });
    await home.cli(['setup', 'claude-code', '--hooks'], { cwd });
    const once = contents(cwd, file);
    expect(once).toContain('// mine');
    expect(parse(once)).toMatchObject({ model: 'x', hooks: { PostToolUse: [theirs, { matcher: 'Edit|Write' }] } });
    await home.cli(['setup', 'claude-code', '--hooks'], { cwd });
    expect(contents(cwd, file)).toBe(once);
  });

  test('is refused, before anything is written, for a client without hooks', async () => {
    const cwd = project();
    expect(await home.cli(['setup', 'zed', '--hooks'], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('claude-code'),
    });
    expect(existsSync(join(cwd, '.zed'))).toBe(false);
  });
});

test('the first edit starts the daemon', async () => {
  await home.cli(['stop']);
  expect((await edit('gemini', '    (pay total 3))')).said).toContain('repaired');
});
