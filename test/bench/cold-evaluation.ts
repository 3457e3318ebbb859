// A small evaluation in a JVM's first hundred calls. Each client gets a new JVM, so that none warms it for another.
import { Nrepl } from '../../daemon/repl/nrepl/nrepl';
import { type Home, project } from '../support/product';
import { startJvm } from '../support/repls';
import { figure, ms, quantile, row, succeeding, timeOf } from './measure';

async function firstHundred(connect: (dir: string, port: number) => Promise<(code: string) => Promise<unknown>>) {
  const dir = project();
  const repl = await startJvm(dir);
  try {
    const evaluate = await connect(dir, repl.port);
    const times: number[] = [];
    for (let n = 0; n < 100; n++) times.push(await timeOf(() => evaluate(`(+ 1 ${n})`)));
    return { first: times[0], median: quantile(times, 0.5) };
  } finally {
    await repl.stop();
  }
}

/** With `hurries` it acknowledges at once, as the daemon does, so what is left is the JVM's own time. */
const bareClient = (hurries: boolean) => async (_dir: string, port: number) => {
  const nrepl = await Nrepl.open(port);
  nrepl.hurriesReplies = hurries;
  const session = (await nrepl.ask({ op: 'clone' }))['new-session'];
  return (code: string) => nrepl.ask({ op: 'eval', session, code });
};

export async function coldEvaluation(home: Home) {
  const ours = await firstHundred(async (dir) => {
    const agent = await home.connect(dir);
    return (code) => succeeding(agent.evaluate(code));
  });
  const [ordinary, floor] = [await firstHundred(bareClient(false)), await firstHundred(bareClient(true))];
  const work = "A small evaluation in a JVM's first hundred calls";
  row(work, ms(ours.median), ms(ordinary.median), `${figure(ordinary.median / ours.median)}× as fast`, '10×');
  row('The same beside the JVM alone', ms(ours.median), ms(floor.median), `${ms(ours.median - floor.median)} more`, '');
  row('The very first, which installs our printer', ms(ours.first), ms(ordinary.first), 'Once for each JVM', '');
}
