import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import type { Host } from './hosts';
import { until } from './until';

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

const countFolders = (vscode) => vscode.workspace.workspaceFolders?.length;

/** Runs in the extension host. */
async function invoke(vscode, _, { name, input }) {
  const { content } = await vscode.lm.invokeTool(name, { input, toolInvocationToken: undefined });
  const texts = content.filter((part) => part instanceof vscode.LanguageModelTextPart);
  const images = content.filter((part) => part.mimeType?.startsWith('image/'));
  return {
    text: texts.map((part) => part.value).join('\n'),
    images: images.map(({ mimeType, data }) => ({ mimeType, bytes: data.byteLength })),
  };
}

/** Runs in the page. It reads and clicks in one step, so that concurrent calls record each dialog once. */
function acceptDialog() {
  const dialog = document.querySelector('.monaco-dialog-box');
  const text = dialog?.querySelector<HTMLElement>('.dialog-message-container')?.innerText;
  dialog?.querySelector<HTMLElement>('.monaco-button:not(.secondary)')?.click();
  return text;
}

/** Runs in the page. Playwright makes every page believe that it has the focus. */
function setFocus(focused: boolean) {
  document.hasFocus = () => focused;
  document.dispatchEvent(new Event('visibilitychange'));
}

export class EditorWindow {
  /** The title and message of each tool confirmation that `invokeTool` accepted. */
  readonly confirmations: string[] = [];

  constructor(
    readonly page: Page,
    private readonly findHost: () => Host | undefined,
    private readonly openWindows: Set<EditorWindow>,
  ) {}

  private get host() {
    const host = this.findHost();
    if (!host) throw new Error('The window has no extension host.');
    return host;
  }

  get pid() {
    return this.host.pid;
  }

  /** `fn` travels as source, so it sees nothing of the test but `arg`. */
  async run(fn: (vscode: any, rig: any, arg: any) => any, arg?: unknown): Promise<any> {
    const reply = await this.host.connection.sendRequest<string>('run', { source: String(fn), arg });
    return JSON.parse(reply).value;
  }

  async invokeTool(
    name: string,
    input: object,
  ): Promise<{ text: string; images: { mimeType: string; bytes: number }[] }> {
    return this.confirming(this.run(invoke, { name, input }));
  }

  /** Accepts each tool confirmation until `result` settles. */
  async confirming<T>(result: Promise<T>) {
    const settled = Promise.allSettled([result]);
    while (!(await Promise.race([settled, sleep(50)]))) {
      // The page may be going away, and then the result says so.
      const text = await this.page.evaluate(acceptDialog).catch(() => undefined);
      if (text) this.confirmations.push(text);
    }
    return result;
  }

  /** Waits until a new extension host answers and the previous one has ended. */
  private async navigate(url: string) {
    const previous = this.findHost()?.pid;
    await this.page.goto(url, { waitUntil: 'commit', timeout: 60_000 });
    await until(() => this.findHost() && this.pid !== previous, 'the driver to answer', 120_000);
    if (previous) await until(() => !isAlive(previous), 'the previous extension host to end');
  }

  async load(url: string) {
    const isMultiRoot = new URL(url).searchParams.has('workspace');
    // On a busy machine the workbench can miss its first reading of a workspace file, and then stays without folders.
    await until(async () => {
      await this.navigate(url);
      return !isMultiRoot || this.run(countFolders).catch(() => 0);
    }, 'the folders to open');
    this.openWindows.add(this);
    await this.focus();
  }

  async reload() {
    await this.load(this.page.url());
  }

  async close() {
    if (!this.openWindows.delete(this)) return;
    const pid = this.findHost()?.pid;
    // Leaving the page lets the workbench shut its extension host down. Closing it outright looks like a lost network.
    await this.page.goto('about:blank');
    if (pid) await until(() => !isAlive(pid), 'the extension host to end');
    await this.page.close();
  }

  async focus() {
    for (const other of this.openWindows) if (other !== this && other.findHost()) await other.blur();
    await this.page.bringToFront();
    await this.setFocus(true);
  }

  async blur() {
    await this.setFocus(false);
  }

  private async setFocus(focused: boolean) {
    await until(async () => {
      await this.page.evaluate(setFocus, focused);
      return (await this.run((vscode) => vscode.window.state.focused)) === focused;
    }, 'the focus to move');
  }

  async screenshot(path: string) {
    await this.page.screenshot({ path });
  }
}
