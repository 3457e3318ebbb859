// A small bundle of its own, as an agent waits for it after every edit.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { CLI_BUNDLE } from '../../protocol/client/bundles';
import { DEADLINE_MS, runHook } from './hook';
import { runningDaemon } from './running-daemon';

runHook(async ({ edit, answer }, input) => {
  const ask = await runningDaemon().catch(() => undefined);
  if (ask) return answer(await ask<string>('hook/review', edit));
  // The whole CLI knows how to start a daemon, or replace an old one.
  const options = { input, encoding: 'utf8', stdio: 'pipe', timeout: DEADLINE_MS, windowsHide: true } as const;
  return execFileSync(process.execPath, [join(__dirname, CLI_BUNDLE), 'hook'], options);
});
