import { since } from './host';
import { writeLine } from './output';
import { sessions } from './sessions';

export async function interruptAllEvaluations() {
  const [first] = sessions.values();
  if (!first?.nrepl.supports('interrupt')) return;
  // This waits behind the very code that is to be stopped.
  if (since(535)) await first.nrepl.send({ op: 'eval', code: '(System/getProperty "java.version")' });
  for (const { nrepl } of sessions.values()) nrepl.interruptAll(since(606));
  writeLine('otherOutput', 'Interrupted all running evaluations.', { who: 'ui' });
}
