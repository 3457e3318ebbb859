// `make inspect`: the MCP Inspector on the sample project, until Ctrl-C.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { RELAY } from '../support/product';
import { withSample } from './sample';

// Ctrl-C reaches the Inspector too; this process stays to clean up.
process.on('SIGINT', () => {});

void withSample((home, dir) => {
  const args = [
    '--yes',
    '@modelcontextprotocol/inspector@1',
    '-e',
    `CALVA_BD_HOME=${home.dir}`,
    'node',
    RELAY,
    `${dir}/.calva/mcp-server/port`,
  ];
  return once(spawn('npx', args, { stdio: 'inherit' }), 'exit');
});
