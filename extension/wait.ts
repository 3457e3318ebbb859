import type * as vscode from 'vscode';
import { within } from '../protocol/platform/time';

/** Whether `isDone` holds now, or after one of the events of the next `ms`. */
export async function waitFor(event: vscode.Event<unknown>, isDone: () => boolean, ms: number): Promise<boolean> {
  if (isDone()) return true;
  let listener: vscode.Disposable | undefined;
  const done = new Promise<boolean>((resolve) => (listener = event(() => isDone() && resolve(true))));
  return within(ms, done, () => false).finally(() => void listener?.dispose());
}
