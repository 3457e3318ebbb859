// node calva-mcp-server.js [port | port-file] [host]. It also starts when it is `require`d.
import { resolve } from 'node:path';
import type { Place } from '../../protocol/messages/daemon';
import { PORT_FILE } from '../../protocol/platform/paths';
import { Relay } from './relay';

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/;

// The original's flags, such as --min-log-level, are accepted and ignored.
const [target, host = 'localhost'] = process.argv.slice(2).filter((argument) => !argument.startsWith('--'));

function placeOf(cwd: string): Place {
  if (target === undefined) return { cwd };
  if (/^\d+$/.test(target)) return { cwd, port: Number(target) || undefined };
  const isInProject =
    resolve(target).replaceAll('\\', '/').endsWith(`/${PORT_FILE}`) && !target.includes('globalStorage');
  return isInProject ? { cwd, folder: resolve(target, '../../..') } : { cwd };
}

if (LOOPBACK.test(host)) {
  new Relay(placeOf(process.cwd())).start();
} else {
  console.error(`calva-bd: the host must be loopback, and ${host} is not. Leave it out, or use 127.0.0.1.`);
  process.exitCode = 2;
}
