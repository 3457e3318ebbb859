import { host } from './host';
import type { Session } from './sessions';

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

/** The test servers lack cider-nrepl's debugger, so the stand-in holds the code back instead. */
async function pastBreakpoint(session: Session, code: string) {
  session.isPaused = true;
  await host.debug();
  session.isPaused = false;
  return code.replace('#break ', '');
}

/** Sends a message and gathers its replies. Whatever else is in `options` overrides the message, its `op` too. */
export async function exchange(session: Session, request, { stdout, stderr, stdin, pprintOptions, ...options }: any) {
  const message = { ...request, ...printerFields(pprintOptions), ...options };
  // Calva gives it to the debugger, whose answer comes under the debugger's own id.
  if (session.isPaused && message.op === 'eval') await new Promise(() => {});
  if (message.code?.includes('#break ')) message.code = await pastBreakpoint(session, message.code);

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
      (stdin ?? host.askUser)().then((line = '') => session.nrepl.send({ op: 'stdin', stdin: `${line.trim()}\n` }));
    }
  };

  session.lastActivity = Date.now();
  // Calva pays no heed to the status `interrupted`.
  const { value = '', ns, ex: error } = await session.nrepl.send(message, take);
  const result = { result: value, ns, ...printed, sessionKey: session.key };
  // The stack trace comes from an op of cider-nrepl, which the test servers lack.
  return error === undefined ? result : { ...result, result: 'nil', error, stacktrace: undefined };
}
