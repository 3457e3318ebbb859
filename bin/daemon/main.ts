// Runs the daemon's bundle with V8's code cache, which saves compiling it at each start.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { buildOf } from '../../protocol/build';
import { DAEMON_CORE_BUNDLE } from '../../protocol/client/bundles';
import { isNodeSupported, nodeTooOld } from '../../protocol/client/node';
import { explain } from '../../protocol/failure';
import { writeAtomically } from '../../protocol/platform/files';
import { home } from '../../protocol/platform/paths';

/** By then the functions that a first client needs have been compiled, and so go into the cache. */
const WARM_MS = 1000;

const cachePath = join(home(), 'daemon.cache');

/** V8 checks its own version and flags, but of the source only the length. So the cache opens with the build. */
function readCache(label: Buffer): Buffer | undefined {
  try {
    const cache = readFileSync(cachePath);
    return label.equals(cache.subarray(0, label.length)) ? cache.subarray(label.length) : undefined;
  } catch {
    return undefined;
  }
}

function saveCacheWhenWarm(label: Buffer, script: Script): void {
  const save = (): void => {
    process.off('exit', save);
    try {
      writeAtomically(cachePath, Buffer.concat([label, script.createCachedData()]), 0o600);
    } catch {
      // The next start compiles again.
    }
  };
  process.once('exit', save);
  setTimeout(save, WARM_MS);
}

function runCore(): void {
  // V8 would let garbage grow to three times the live data, most of which is output that stays for weeks.
  setFlagsFromString('--heap-growing-percent=50');
  const filename = join(__dirname, DAEMON_CORE_BUNDLE);
  const source = readFileSync(filename, 'utf8');
  const label = Buffer.from(`${JSON.stringify(buildOf(source))} ${process.arch}\n`);
  const cachedData = readCache(label);
  // The comment swallows the bundle's #! line.
  const script = new Script(`(function (require, __filename, __dirname) {//${source}\n})`, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) saveCacheWhenWarm(label, script);
  (script.runInThisContext() as (...scope: unknown[]) => void)(require, filename, __dirname);
}

if (isNodeSupported()) {
  runCore();
} else {
  console.error(explain(nodeTooOld()));
  process.exitCode = 1;
}
