import { Failure } from '../../protocol/failure';
import type { Served } from '../../protocol/messages/daemon';
import type { Runtime } from '../app/runtime';

/** Where a folder's MCP server listens, once it has started. */
export async function served({ store }: Runtime, folder: string): Promise<Served & { problem?: string }> {
  // A daemon that is leaving gives no port: the client sees the connection close, and asks its successor.
  const db = await store.until(
    ({ phase, folders }) => phase !== 'leaving' && folders[folder]?.server.state !== 'starting',
  );
  const { server } = db.folders[folder]!;
  if (server.state === 'listening') return { folder, port: server.port, problem: server.problem };
  if (server.state === 'failed') throw new Failure(`The MCP server of ${folder} could not start: ${server.problem}`);
  throw new Failure(
    `The user has stopped the MCP server of ${folder}.`,
    'It starts again with the command "Start MCP Server" in the editor, or `calva-bd up`.',
  );
}
