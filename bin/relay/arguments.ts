import { resolve } from 'node:path';
import type { Place } from '../../protocol/messages/daemon';
import { nativePath } from '../../protocol/platform/os';
import { PORT_FILE } from '../../protocol/platform/paths';
import { Relay } from './relay';

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/;

function placeOf(target: string | undefined, cwd: string): Place {
  if (target === undefined) return { cwd };
  if (/^\d+$/.test(target)) return { cwd, port: Number(target) || undefined };
  const portFile = resolve(nativePath(target));
  const isInProject = portFile.replaceAll('\\', '/').endsWith(`/${PORT_FILE}`) && !target.includes('globalStorage');
  return isInProject ? { cwd, folder: resolve(portFile, '../../..') } : { cwd };
}

export function startRelay(args: string[]): void {
  // The original's flags, such as --min-log-level, are accepted and ignored.
  const [target, host = 'localhost'] = args.filter((argument) => !argument.startsWith('--'));
  if (LOOPBACK.test(host)) return new Relay(placeOf(target, process.cwd())).start();
  console.error(`calva-bd: the host must be loopback, and ${host} is not. Leave it out, or use 127.0.0.1.`);
  process.exitCode = 2;
}
