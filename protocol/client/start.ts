// Starting the daemon. Each start holds a ticket, an empty file, which `calva-bd stop` takes away to call it off.
import { closeSync, existsSync, openSync, readdirSync, rmSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { spawnOrphan } from '../platform/os';
import { ensurePrivateDirectory, home, logPath } from '../platform/paths';
import { randomToken } from '../transport/handshake';
import { DAEMON_BUNDLE } from './bundles';
import { nodeTooOld, supportedNode } from './node';

export const START_MS = 20_000;

const ticketFolder = (): string => join(home(), 'starting');

export function takeTicket(): string {
  const ticket = join(ensurePrivateDirectory(ticketFolder()), randomToken().slice(0, 16));
  writeFileSync(ticket, '', { mode: 0o600 });
  return ticket;
}

export const returnTicket = (ticket: string): void => rmSync(ticket, { force: true });
export const isCalledOff = (ticket: string): boolean => !existsSync(ticket);

/** Whether a start was under way. An old ticket is one whose holder has gone. */
export function callOffStarts(): boolean {
  const tickets = (existsSync(ticketFolder()) ? readdirSync(ticketFolder()) : []).map((name) =>
    join(ticketFolder(), name),
  );
  const issued = tickets.map((ticket) => statSync(ticket, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  tickets.forEach(returnTicket);
  return issued.some((time) => Date.now() - time < START_MS);
}

function daemonEnvironment(): NodeJS.ProcessEnv {
  // Node takes longer to read these certificates than to start, and the daemon speaks no TLS.
  const { NODE_EXTRA_CA_CERTS: CALVA_BD_CA_CERTS, ...rest } = process.env;
  // These would tie the daemon to the first window, or to a debugger.
  const inherited = Object.entries(rest).filter(([name]) => !/^(VSCODE_|NODE_OPTIONS$)/.test(name));
  return { ...Object.fromEntries(inherited), CALVA_BD_CA_CERTS, CALVA_BD_HOME: home(), ELECTRON_RUN_AS_NODE: '1' };
}

/** For the daemon: takes back what was changed only for its own start, as the programs that it runs inherit the rest. */
export function restoreEnvironment(): void {
  if (process.env.CALVA_BD_CA_CERTS) process.env.NODE_EXTRA_CA_CERTS = process.env.CALVA_BD_CA_CERTS;
  delete process.env.CALVA_BD_CA_CERTS;
  delete process.env.ELECTRON_RUN_AS_NODE;
}

/** Starts the installed daemon. True once it listens or has found that another does; false if it ends before that. */
export function spawnDaemon(ticket = takeTicket()): Promise<boolean> {
  const node = supportedNode();
  if (!node) throw nodeTooOld();
  const log = openSync(logPath(), 'a', 0o600);
  const child = spawnOrphan(node, [join(home(), DAEMON_BUNDLE), ticket], {
    cwd: home(),
    env: daemonEnvironment(),
    stdio: ['ignore', 'pipe', log],
  });
  closeSync(log);
  return new Promise<boolean>((resolve, reject) => {
    child.on('error', reject).unref();
    child.stdout!.on('data', () => resolve(true)).on('close', () => resolve(false));
  }).finally(() => child.stdout!.destroy());
}

/** The daemon's answer to `spawnDaemon`. */
export function tellStarter(): void {
  try {
    writeSync(1, 'A daemon listens.\n');
  } catch {
    // The starter has gone.
  }
}
