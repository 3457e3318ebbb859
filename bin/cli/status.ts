import { findDaemon, requireCompatible } from '../../protocol/client/connect';
import { printable } from '../../protocol/client/printable';
import { statusTree } from '../../protocol/client/status-tree';
import { Status } from '../../protocol/messages/daemon';
import { colors, print, say } from './terminal';

export async function status({ json }: { json?: boolean }): Promise<number> {
  const daemon = await findDaemon();
  if (!daemon) {
    if (json) print(JSON.stringify({ running: false }));
    else say('The daemon is not running. A client or window starts it, and so does `calva-bd up`.');
    return 1;
  }
  const state = await requireCompatible(daemon).rpc.sendRequest(Status, {});
  print(json ? printable(JSON.stringify(state, null, 2)) : statusTree(state, colors.isColorSupported));
  return 0;
}
