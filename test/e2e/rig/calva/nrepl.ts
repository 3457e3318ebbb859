import { once } from 'node:events';
import { createConnection } from 'node:net';
import { Decoder, encode } from '../../../../daemon/repl/nrepl/bencode';

/** Opens one nREPL session. Replies that outlive their request, such as a future's output, go to `onBackground`. */
export async function openNrepl(port: number, onBackground: (reply) => void, onClose: () => void) {
  const socket = createConnection({ port, host: '127.0.0.1', noDelay: true });
  await once(socket, 'connect');
  const pending = new Map<string, { op: string; replied: boolean; take(reply): void }>();
  const decoder = new Decoder((reply: any) => (pending.get(reply.id)?.take ?? onBackground)(reply));
  socket.on('data', (chunk) => decoder.push(chunk));
  socket.on('error', () => socket.destroy());
  socket.on('close', onClose);

  let lastId = 0;
  /** Resolves to all the replies merged. Calva has no timeout, so it never settles if the server goes away. */
  const request = (message, onReply?: (reply) => void) =>
    new Promise<any>((resolve) => {
      const id = message.id ?? String(++lastId);
      const merged = { status: [] as string[] };
      const entry = {
        op: message.op,
        replied: false,
        take(reply) {
          entry.replied = true;
          onReply?.(reply);
          Object.assign(merged, reply, { status: [...merged.status, ...(reply.status ?? [])] });
          if (!merged.status.includes('done')) return;
          pending.delete(id);
          resolve(merged);
        },
      };
      pending.set(id, entry);
      socket.write(encode({ ...message, id }));
    });

  const session = (await request({ op: 'clone' }))['new-session'];
  const { ops } = await request({ op: 'describe' });
  return {
    send: (message, onReply?) => request({ ...message, session }, onReply),
    supports: (op: string) => op in ops,
    /** Calva fails each evaluation by itself, without waiting for the server. */
    interruptAll(evenUnanswered: boolean) {
      for (const [id, { op, replied, take }] of pending) {
        if (!['eval', 'load-file'].includes(op) || !(replied || evenUnanswered)) continue;
        request({ op: 'interrupt', 'interrupt-id': id, session });
        take({ ex: 'Evaluation was interrupted', status: ['done'] });
      }
    },
    close() {
      socket.end(encode({ op: 'close', session }));
      pending.clear();
    },
  };
}
