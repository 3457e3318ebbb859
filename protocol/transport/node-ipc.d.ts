declare module 'node-ipc' {
  import type { Socket } from 'node:net';

  interface Events {
    on(event: 'connect', listener: (socket: Socket) => void): void;
    on(event: 'data', listener: (bytes: Buffer, socket: Socket) => void): void;
    on(event: 'error', listener: (error: Error) => void): void;
  }

  export interface Ipc {
    config: object;
    of: { daemon: Events & { socket: Socket } };
    server: Events & { start(): void };
    connectTo(id: 'daemon', path: string): void;
    serve(path: string, onStart: () => void): void;
  }

  const ipc: { IPC: new () => Ipc };
  export default ipc;
}
