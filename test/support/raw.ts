import { spawn } from 'node:child_process';
import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { contents, DIST, type Home, RELAY, scratch } from './product';

/** The relay with no MCP library in front, for sending what a library would not. */
export function rawRelay(home: Home, cwd, args: string[] = []) {
  const child = spawn(process.execPath, [RELAY, ...args], { cwd, env: home.env, stdio: ['pipe', 'pipe', 'ignore'] });
  onTestFinished(() => void child.kill());
  child.stdin.on('error', () => {});
  let lines;
  const next = async () =>
    JSON.parse((await (lines ??= createInterface(child.stdout)[Symbol.asyncIterator]()).next()).value);
  const send = (message) =>
    child.stdin.write(`${typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const ask = (message) => {
    send(message);
    return next();
  };
  return { child, send, next, ask };
}

/** A copy of the bundles that is another build. */
export function otherBuild(change) {
  const dist = scratch();
  cpSync(DIST, dist, { recursive: true });
  for (const name of readdirSync(dist).filter((file) => file.endsWith('.js'))) {
    const restamp = (_, before, stamp) => before + JSON.stringify({ ...JSON.parse(stamp), ...change });
    writeFileSync(join(dist, name), contents(dist, name).replace(/(const CALVA_BD_BUILD = )(\{.*?\})/, restamp));
  }
  return dist;
}
