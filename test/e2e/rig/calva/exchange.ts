import * as vscode from 'vscode';
import { writeChunk } from './output';
import type { Session } from './sessions';

const askUser = () => vscode.window.showInputBox({ prompt: 'REPL Input:', ignoreFocusOut: true });

/** A server without cider-nrepl cannot find this printer, and prints without limits. */
function printerFields({ enabled, printEngine, width, maxLength, maxDepth }: any = {}) {
  if (!enabled || printEngine !== 'pprint') return {};
  return {
    'nrepl.middleware.print/print': 'cider.nrepl.pprint/pprint',
    'nrepl.middleware.print/options': {
      'right-margin': width || undefined,
      length: maxLength || undefined,
      level: maxDepth || undefined,
    },
  };
}

/** Sends an eval or load-file message and gathers its replies into Calva's result. */
export async function exchange(session: Session, message, { tags, output, nReplOptions }: any) {
  const { stdout, stderr, stdin, pprintOptions, ...fields } = {
    stdout(text) {
      writeChunk('evaluationOutput', text, tags);
      output?.stdout(text);
    },
    stderr(text) {
      writeChunk('evaluationErrorOutput', text, tags);
      output?.stderr(text);
    },
    stdin: askUser,
    ...nReplOptions,
  } as any;
  const printed: { output?: string; errorOutput?: string } = { output: undefined, errorOutput: undefined };
  const take = ({ out, err, status }) => {
    if (out) {
      printed.output = (printed.output ?? '') + out;
      stdout(out);
    }
    if (err) {
      printed.errorOutput = (printed.errorOutput ?? '') + err;
      stderr(err);
    }
    if (status?.includes('need-input')) {
      stdin().then((line = '') => session.nrepl.send({ op: 'stdin', stdin: `${line}\n` }));
    }
  };

  session.lastActivity = Date.now();
  const reply = await session.nrepl.send({ ...message, ...printerFields(pprintOptions), ...fields }, take);
  const error = reply.status.includes('interrupted') ? 'Evaluation was interrupted' : reply.ex;
  const result = { result: reply.value ?? '', ns: reply.ns, ...printed, sessionKey: session.key };
  // The stack trace comes from an op of cider-nrepl, which the test servers lack.
  return error === undefined ? result : { ...result, result: 'nil', error, stacktrace: undefined };
}
