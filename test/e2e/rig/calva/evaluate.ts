import { exchange } from './exchange';
import { writeLine } from './output';
import { requireSession } from './sessions';
import { aim } from './shadow';
import { since } from './version';
import { refuseReserved } from './who';

/** What was evaluated, so that a test can tell which route and which runtime its code took. */
export const evaluations: object[] = [];

export async function evaluateAs(who: string, code: string, options) {
  const { sessionKey, ns = 'user', output, nReplOptions, description, targetRuntimeId } = options;
  const session = requireSession(sessionKey);
  const { ranIn, shadowTags } = aim(session.builds, targetRuntimeId);
  const tags = { who, ...(since(570) && { ns, replSessionKey: session.key }), ...shadowTags };
  evaluations.push({ code, ns, who, sessionKey: session.key, ranIn, nReplOptions });
  session.whos.record(who);

  if (description) writeLine('otherOutput', description, tags);
  writeLine(since(570) ? 'evaluatedCode' : 'otherOutput', code, tags);
  const result = await exchange(session, { op: 'eval', code, ns }, { tags, output, nReplOptions });
  writeLine('evaluationResults', result.result, tags);
  return { ...result, who, otherWhosSinceLast: session.whos.takeOthers(who), ...shadowTags };
}

export async function evaluate(code: string, options: any = {}) {
  refuseReserved(options.who);
  return evaluateAs(options.who ?? 'api', code, options);
}

export async function evaluateCode(sessionKey: string | undefined, code: string, ns = 'user', output?, nReplOptions?) {
  const session = requireSession(sessionKey);
  const tags = since(570) ? { ns, replSessionKey: session.key } : {};
  evaluations.push({ code, ns, sessionKey: session.key, ranIn: aim(session.builds).ranIn, nReplOptions });
  const result = await exchange(session, { op: 'eval', code, ns }, { tags, output, nReplOptions });
  if (since(535)) writeLine('evaluationResults', result.result, tags);
  return result;
}
