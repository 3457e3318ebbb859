// A window without an editor: the extension's own bridge between the daemon and the stand-in for Calva.
import { CalvaBridge } from '../../extension/calva-bridge';
import { controls, v1 } from '../e2e/rig/calva/api';
import { host } from '../e2e/rig/calva/host';
import { sessions } from '../e2e/rig/calva/sessions';
import type { Home } from '../support/product';
import { greetDaemon } from '../support/window';

export { controls as calva };

export async function openCalvaWindow(home: Home, folders: string[], { version = '2.0.612', ...facts }: any = {}) {
  controls.pretendVersion(version);
  controls.takeTerminal();
  let resume: (() => void) | undefined;
  host.debug = () => new Promise<void>((resolve) => (resume = resolve)).then(() => (resume = undefined));

  const { rpc, socket } = await greetDaemon(home);
  const bridge = new CalvaBridge({ activeCalva: () => v1, isDebugging: () => resume !== undefined });
  const views: any[] = [];
  bridge.serve(rpc);
  rpc.onNotification('window/show', (view) => void views.push(view));
  const announce = (changes = {}) =>
    rpc.sendRequest('window/announce', {
      name: 'test',
      pid: process.pid,
      focusedAt: 1,
      calvaVersion: version,
      userSettings: {},
      folders: folders.map((path) => ({ path, settings: {} })),
      ...Object.assign(facts, changes),
    });
  await announce();
  bridge.reportTo(rpc);

  return {
    rpc,
    announce,
    view: () => views.at(-1),
    resume: () => resume!(),
    close() {
      for (const key of sessions.keys()) controls.disconnect(key);
      bridge.dispose();
      socket.destroy();
    },
  };
}
