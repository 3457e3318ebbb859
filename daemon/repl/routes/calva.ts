// The Calva route: one of Calva's sessions, reached through its window.
import { compareVersions } from '../../../protocol/build';
import { Failure } from '../../../protocol/failure';
import * as messages from '../../../protocol/messages/window';
import { innermost, isInside } from '../../../protocol/platform/files';
import type { Window } from '../../editor/window';
import type { Dialect } from '../dialects/dialect';
import { SHADOW } from '../dialects/shadow';
import type { Evaluation, Outcome } from '../nrepl/evaluation';
import type { Repl, Sender } from './repl';
import { ReplState } from './state';

const LOGS_CODE_FROM = '2.0.570';
/** Earlier versions ignore targetRuntimeId, or report the target and run the code elsewhere. */
const TARGETS_RUNTIMES_FROM = '2.0.608';

const isAtLeast = (version: string | undefined, wanted: string): boolean => compareVersions(version ?? '', wanted) >= 0;

function outcomeOf({
  result,
  ns,
  error,
  otherWhosSinceLast,
  shadowBuild,
  shadowRuntimeId,
}: messages.CalvaResult): Outcome {
  const interrupted = error?.includes('Evaluation was interrupted');
  const value = error === undefined && result !== '' ? result : undefined;
  return { value, ns, error, interrupted, otherWhos: otherWhosSinceLast, shadowBuild, shadowRuntimeId };
}

export class CalvaRepl implements Repl {
  readonly route = 'calva';
  readonly hasLanes = false;
  readonly canInterrupt = false;
  readonly state = new ReplState();
  readonly logs: Repl['logs'];
  dialect: Dialect | undefined;

  constructor(
    private readonly window: Window,
    private readonly session: messages.CalvaSession,
    private readonly version: string | undefined,
  ) {
    this.logs = { code: isAtLeast(version, LOGS_CODE_FROM), results: true };
    // Calva says `clj` of every primary session, nbb's and Babashka's too.
    if (session.replType === 'cljs') this.dialect = SHADOW;
  }

  async evaluate(sender: Sender, { code, ns, options, description, own: quiet }: Evaluation): Promise<Outcome> {
    sender.signal.throwIfAborted();
    const { who, targetRuntimeId } = sender;
    const params = {
      code,
      ns,
      who,
      description,
      targetRuntimeId,
      quiet,
      nReplOptions: options,
    };
    const result = await this.window.evaluate(
      messages.Evaluate,
      { ...params, sessionKey: this.session.replSessionKey },
      ({ stream, text }) => sender.onOutput(stream, text, true),
    );
    return outcomeOf(result);
  }

  async load(sender: Sender, { path, text }: { path: string; text: string }): Promise<Outcome | undefined> {
    sender.signal.throwIfAborted();
    const result = await this.window.evaluate(
      messages.LoadFile,
      { path, text, who: sender.who, sessionKey: this.session.replSessionKey },
      ({ stream, text }) => sender.onOutput(stream, text, true),
    );
    return result ? outcomeOf(result) : undefined;
  }

  async interrupt(): Promise<void> {
    await this.window.ask(messages.InterruptAll, {});
  }

  sessionId(): undefined {
    return undefined;
  }

  releaseLanes(): void {
    // All callers share Calva's session.
  }

  async symbolInfo(symbol: string, ns: string): Promise<Record<string, unknown>> {
    const info = await this.window.ask(messages.SymbolInfo, { symbol, ns, sessionKey: this.session.replSessionKey });
    if (typeof info.error === 'string') throw new Failure(info.error, "Calva's lookups need cider-nrepl in the REPL.");
    return info;
  }

  async clojureDocs(symbol: string): Promise<Record<string, unknown> | undefined> {
    const docs = await this.window.ask(messages.ClojureDocs, { symbol }, 20_000);
    if (typeof docs?.error === 'string') throw new Failure(docs.error, 'Connect Calva to a REPL that has cider-nrepl.');
    return docs ?? undefined;
  }

  requireRuntimeTargeting(): void {
    if (!isAtLeast(this.version, TARGETS_RUNTIMES_FROM)) {
      throw new Failure(
        `Calva ${this.version} would ignore targetRuntimeId and run the code in the selected runtime.`,
        `Update Calva to ${TARGETS_RUNTIMES_FROM} or later, or leave it out.`,
      );
    }
    if (!this.session.supportsRuntimes) {
      throw new Failure(
        `Session ${this.session.replSessionKey} has no runtimes to target.`,
        'Leave out targetRuntimeId.',
      );
    }
  }
}

const known = new WeakMap<Window, Map<string, { identity: string; repl: CalvaRepl }>>();

/** The same object for as long as the key means the same REPL, as what is known of a REPL hangs on it. */
export function calvaRepl(window: Window, session: messages.CalvaSession, version: string | undefined): CalvaRepl {
  if (!known.has(window)) known.set(window, new Map());
  const repls = known.get(window)!;
  const identity = JSON.stringify([session.epoch, version, session.supportsRuntimes]);
  if (repls.get(session.replSessionKey)?.identity !== identity) {
    repls.set(session.replSessionKey, { identity, repl: new CalvaRepl(window, session, version) });
  }
  return repls.get(session.replSessionKey)!.repl;
}

/** Which of a window's folders a session belongs to: the one that holds its root, or those inside its root. */
export function foldersOfSession(folders: string[], projectRoot: string | undefined): string[] {
  if (projectRoot === undefined) return folders.length === 1 ? folders : [];
  const holder = innermost(folders, projectRoot);
  return holder ? [holder] : folders.filter((folder) => isInside(projectRoot, folder));
}
