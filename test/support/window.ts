// The protocol's side of a window, for feeding the daemon output. test/e2e has the real editor.
import { socketPath } from '../../protocol/transport/address';
import { dial } from '../../protocol/transport/ipc';
import { contents, type Home } from './product';

export async function greetDaemon(home: Home) {
  const channel = await dial(socketPath(home.dir));
  await channel.rpc.sendRequest('hello', { secret: contents(home.dir, 'secret') });
  return channel;
}

export async function openWindow(home: Home, folders: string[], settings = {}, userSettings = {}) {
  const { rpc, socket } = await greetDaemon(home);
  const facts = {
    name: 'test',
    pid: process.pid,
    focusedAt: 1,
    userSettings,
    folders: folders.map((path) => ({ path, settings })),
  };
  const announce = () => rpc.sendRequest('window/announce', facts);
  await announce();
  return {
    close: () => socket.destroy(),
    /** Has one document open, with unsaved changes. */
    async type(path: string, text: string) {
      rpc.onRequest('document/read', () => ({ text, version: 1, dirty: true, reformatsOnSave: false }));
      await rpc.sendNotification('window/documents', { paths: [path] });
      await announce();
    },
    async emit(messages) {
      for (let at = 0; at < messages.length; at += 500) {
        await rpc.sendNotification('window/output', { messages: messages.slice(at, at + 500), roots: {}, chunks: [] });
      }
      // Its answer shows that all before it have been handled.
      await announce();
    },
  };
}
