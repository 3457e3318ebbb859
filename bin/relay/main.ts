// node calva-mcp-server.js [port | port-file] [host]. It also starts when it is `require`d.
// Whichever Node the client found runs this file, so all that needs a newer one is imported late.
import { spawn } from 'node:child_process';
import { isNodeSupported, nodeTooOld, supportedNode } from '../../protocol/client/node';
import { standInUntilEnd } from './stand-in';

function handOverTo(node: string): void {
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  const relay = spawn(node, [__filename, ...process.argv.slice(2)], { env, stdio: 'inherit', windowsHide: true });
  relay.on('exit', (code) => process.exit(code ?? 1)).on('error', () => standInUntilEnd(nodeTooOld()));
  process.on('SIGTERM', () => relay.kill());
}

const node = supportedNode();
if (isNodeSupported()) void import('./arguments').then(({ startRelay }) => startRelay(process.argv.slice(2)));
else if (node) handOverTo(node);
else standInUntilEnd(nodeTooOld());
