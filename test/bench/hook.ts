import { join } from 'node:path';
import { DIST, type Home, project, run, write } from '../support/product';
import { sourceOfSize, target } from './inputs';
import { figure, medians, ms, row, succeeding } from './measure';

/** The time that an agent waits for the hook, with the daemon running. */
export async function hook(home: Home) {
  const source = sourceOfSize(5e3).text;
  const cwd = project({ 'src/app/core.clj': source, 'notes.md': '' });
  const node = (args, input = '') => succeeding(run(process.execPath, args, { cwd, env: home.env, input }));
  const afterEdit = (args, name) => (n) => {
    write(cwd, { [name]: `${source}\n${target(n)}\n` });
    const edit = { tool_name: 'Write', tool_input: { file_path: name }, tool_response: { originalFile: source } };
    return node(args, JSON.stringify({ hook_event_name: 'PostToolUse', cwd, ...edit }));
  };
  const [installed, cli] = [[join(DIST, 'hook.js')], [join(DIST, 'calva-bd.js'), 'hook']];
  const [bare, ...times] = await medians(
    20,
    () => node(['-e', '0']),
    afterEdit(installed, 'src/app/core.clj'),
    afterEdit(installed, 'notes.md'),
    afterEdit(cli, 'src/app/core.clj'),
  );
  const labels = [
    'The hook after a clean edit',
    'The hook after an edit of another file',
    '`calva-bd hook` after a clean edit',
  ];
  for (const [i, time] of times.entries())
    row(labels[i], ms(time), ms(bare), `${figure(bare / time)}× as fast`, '0.5×');
}
