// `make inspect`: the MCP Inspector on the sample project, until Ctrl-C.
import { once } from 'node:events';
import { join } from 'node:path';
import spawn from 'cross-spawn';
import { home, PORT_FILE } from '../../protocol/platform/paths';
import { RELAY, withSample } from './sample';

// Ctrl-C reaches the Inspector too; this process stays to clean up.
process.on('SIGINT', () => undefined);

void withSample((dir) => {
  const server = ['-e', `CALVA_BD_HOME=${home()}`, 'node', RELAY, join(dir, PORT_FILE)];
  return once(spawn('npx', ['--yes', '@modelcontextprotocol/inspector@1', ...server], { stdio: 'inherit' }), 'exit');
});
