// The daemon's private socket. A peer is served once it has shown that it knows the secret.
import { randomUUID } from 'node:crypto';
import { thisBuild } from '../../protocol/build';
import { HANDSHAKE_MS } from '../../protocol/limits';
import { Challenge, Hello, Stopping } from '../../protocol/messages/daemon';
import { daemonProof, sameSecret } from '../../protocol/transport/handshake';
import type { Channel } from '../../protocol/transport/ipc';
import type { Runtime } from '../app/runtime';
import { answerOn } from './answer';
import { serveClient } from './client-requests';
import { serveHook } from './hook-requests';
import { serveWatch } from './watch-requests';
import { serveWindow } from './window-requests';

export class ControlServer {
  private readonly channels = new Set<Channel>();

  constructor(
    private readonly runtime: Runtime,
    private readonly secret: string,
  ) {}

  announceExit(byUser: boolean): void {
    for (const { rpc } of this.channels) rpc.sendNotification(Stopping, { byUser }).catch(() => undefined);
  }

  accept(channel: Channel): void {
    const { runtime, channels } = this;
    const { rpc, socket } = channel;
    // Generous, as twenty clients that start at once may starve each other of the processor.
    const patience = setTimeout(() => socket.destroy(), 4 * HANDSHAKE_MS);
    const refuse = (): void => void (channels.has(channel) || socket.destroy());
    rpc.onRequest(refuse);
    rpc.onNotification(refuse);
    void channel.closed.then(() => {
      clearTimeout(patience);
      channels.delete(channel);
    });
    answerOn(channel)(Challenge, ({ nonce }) => ({ proof: daemonProof(this.secret, nonce) }));
    answerOn(channel)(Hello, async ({ secret }) => {
      if (!sameSecret(String(secret), this.secret)) refuse();
      await runtime.store.until(({ phase }) => phase !== 'leaving');
      if (!socket.destroyed && !channels.has(channel)) {
        clearTimeout(patience);
        channels.add(channel);
        const id = randomUUID();
        serveClient(runtime, channel, id);
        serveHook(runtime, channel);
        serveWatch(runtime, channel);
        serveWindow(runtime, channel, id);
      }
      return { build: thisBuild(), pid: process.pid };
    });
  }
}
