import { SeveralSessions } from '../../repl/repls';
import type { Session } from '../../repl/routes/repl';
import type { Call } from '../tool';

/** The session of this key. Where several fit, the file of the namespace that the call names may tell which. */
export async function sessionFor({ repls, project }: Call, key?: string, namespace?: string): Promise<Session> {
  try {
    return await repls.choose(key);
  } catch (error) {
    if (!(error instanceof SeveralSessions) || !namespace) throw error;
    const [file, other] = (await project.index().catch(() => undefined))?.filesOf(namespace) ?? [];
    if (!file || other) throw error;
    return repls.choose(key, file.path);
  }
}
