import { exchange } from './exchange';
import { since } from './host';
import { writeChunk, writeError, writeLine } from './output';
import { requireSession } from './sessions';
import { aim } from './shadow';
import { refuseReserved } from './who';

/** What was evaluated, so that a test can tell which route and which runtime its code took. */
export const evaluations: object[] = [];

const printers = (tags, output) => ({
  stdout(text) {
    writeChunk('evaluationOutput', text, tags);
    output?.stdout(text);
  },
  stderr(text) {
    writeError(text, tags);
    output?.stderr(text);
  },
});

export async function evaluateAs(who: string, code: string, options) {
  const { sessionKey, ns = 'user', output, nReplOptions, description, targetRuntimeId } = options;
  const session = requireSession(sessionKey);
  const { ranIn, shadowTags } = aim(session.builds, targetRuntimeId);
  const tags = { who, ns, replSessionKey: session.key, ...shadowTags };
  evaluations.push({ code, ns, who, sessionKey: session.key, ranIn, nReplOptions });
  session.whos.record(who);

  if (description) writeLine('otherOutput', description, tags);
  writeLine('evaluatedCode', code, tags);
  const result = await exchange(session, { op: 'eval', code, ns }, { ...printers(tags, output), ...nReplOptions });
  writeLine('evaluationResults', result.result, tags);
  return { ...result, who, otherWhosSinceLast: session.whos.takeOthers(who), ...shadowTags };
}

export async function evaluate(code: string, options: any = {}) {
  refuseReserved(options.who);
  return evaluateAs(options.who ?? 'api', code, options);
}

export async function evaluateCode(sessionKey: string | undefined, code: string, ns = 'user', output?, nReplOptions?) {
  const session = requireSession(sessionKey);
  const tags = { ns, replSessionKey: session.key };
  const message = { op: 'eval', code, ns };
  evaluations.push({ code, ns, sessionKey: session.key, ranIn: aim(session.builds).ranIn, nReplOptions });
  if (since(535)) {
    const result = await exchange(session, message, { ...printers(tags, output), ...nReplOptions });
    writeLine('evaluationResults', result.result, { ...tags, ns: result.ns });
    return result;
  }
  // As 2.0.480 does: nothing is shown, error output goes to `stdout`, and a failure rejects with a string.
  const stdout = output?.stdout ?? (() => {});
  const result = await exchange(session, message, { stdout, stderr: stdout, ...nReplOptions });
  if ('error' in result) throw result.error;
  return result;
}
