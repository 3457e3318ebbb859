import { once } from 'node:events';
import { createServer } from 'node:net';
import { createMessageConnection, type MessageConnection } from 'vscode-jsonrpc/node';

export interface Host {
  pid: number;
  connection: MessageConnection;
}

/** Keeps the live extension host of each workspace, as its driver announces it. */
export async function listenForHosts(socketPath: string) {
  const hosts = new Map<string, Host>();
  const server = createServer((socket) => {
    const connection = createMessageConnection(socket, socket);
    connection.onNotification('hello', ({ workspace, pid }) => {
      hosts.set(workspace, { pid, connection });
      socket.on('close', () => {
        if (hosts.get(workspace)?.pid === pid) hosts.delete(workspace);
        // Rejects the runs that are in flight.
        connection.dispose();
      });
    });
    connection.listen();
  });
  await once(server.listen(socketPath), 'listening');
  return { hosts, close: () => server.close() };
}
