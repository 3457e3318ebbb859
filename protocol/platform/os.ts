// All that differs between operating systems and their file systems. No other file asks which one this is.
import { type ChildProcess, spawn, type SpawnOptions, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf } from '../failure';

const IS_WINDOWS = process.platform === 'win32';

/** On Windows the daemon listens on a named pipe, which is in no folder and has no mode. */
export const SOCKETS_ARE_FILES = !IS_WINDOWS;

/** Windows does not let a file be replaced while anybody, we included, has it open. */
export const CAN_REPLACE_OPEN_FILES = !IS_WINDOWS;

/** The name of a native program's file. */
export const programFile = (name: string): string => (IS_WINDOWS ? `${name}.exe` : name);

/** A path as an agent may write it: also a `file:` URL, or on Windows a URL's path such as `/c:/shop`. */
export function nativePath(written: string): string {
  if (written.startsWith('file:/')) return fileURLToPath(written);
  return IS_WINDOWS ? written.replace(/^[/\\]([a-z])(?::|%3a)/i, '$1:') : written;
}

/** Makes the renames in a folder survive a power cut. Windows cannot sync a folder. */
export function syncFolder(dir: string): void {
  if (IS_WINDOWS) return;
  const folder = fs.openSync(dir, 'r');
  try {
    fs.fsyncSync(folder);
  } finally {
    fs.closeSync(folder);
  }
}

const HELD_OPEN = ['EPERM', 'EACCES', 'EBUSY'];
const RENAME_ATTEMPTS = 4;
const RENAME_PAUSE_MS = 5;

/**
 * Renames `staged` over `path`. Windows refuses that while any program has the file open, but lets it be written,
 * so if the other program does not let go, the content is copied in instead.
 */
export function swapIn(staged: string, path: string): void {
  for (let attempt = 1; attempt <= RENAME_ATTEMPTS; attempt++) {
    try {
      return fs.renameSync(staged, path);
    } catch (error) {
      if (!IS_WINDOWS || !HELD_OPEN.includes(codeOf(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RENAME_PAUSE_MS);
    }
  }
  overwrite(path, fs.readFileSync(staged));
  fs.rmSync(staged, { force: true, maxRetries: 3 });
}

function overwrite(path: string, content: Buffer): void {
  const file = fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_CREAT);
  const fill = (bytes: Buffer): void => {
    for (let at = 0; at < bytes.length;) at += fs.writeSync(file, bytes, at, bytes.length - at, at);
    fs.ftruncateSync(file, bytes.length);
    fs.fsyncSync(file);
  };
  try {
    const old = fs.readFileSync(file);
    try {
      fill(content);
    } catch (error) {
      fill(old);
      throw error;
    }
  } finally {
    fs.closeSync(file);
  }
}

const inOtherCase = (name: string): string => (name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase());

/** Whether the file or folder also answers to its name in another case. Undefined if it has no such name, or is missing. */
function answersToOtherCase(path: string): boolean | undefined {
  const other = join(dirname(path), inOtherCase(basename(path)));
  const stats = other === path ? undefined : fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const twin = fs.lstatSync(other, { throwIfNoEntry: false });
  return twin !== undefined && (twin.ino === stats.ino || !fs.readdirSync(dirname(path)).includes(basename(other)));
}

/** Whether the file system around `path`, which need not exist, takes `a.clj` and `A.clj` for one file. */
export const ignoresCase = (path: string): boolean =>
  answersToOtherCase(path) ?? (dirname(path) !== path && ignoresCase(dirname(path)));

/** Equal for two real paths exactly when they name one file, even a file that is yet to be made. */
export const fileKey = (path: string): string => (ignoresCase(path) ? path.normalize().toLowerCase() : path);

function spelledAsStored(path: string): string {
  const [dir, name] = [dirname(path), basename(path)];
  if (dir === path || !ignoresCase(path)) return path;
  const names = fs.readdirSync(dir);
  const stored = names.includes(name) ? name : names.find((other) => other.toLowerCase() === name.toLowerCase());
  return join(spelledAsStored(dir), stored ?? name);
}

/** The one name of an existing file: no links, and the case that it is stored in. */
export function storedPath(path: string): string {
  const real = fs.realpathSync.native(path);
  // Linux leaves the case as it was given, also on a drive that ignores it, such as /mnt/c in WSL.
  return process.platform === 'linux' ? spelledAsStored(real) : real;
}

const START_AND_LEAVE = `require('child_process').spawn(process.execPath, process.argv.slice(1),
  { detached: true, stdio: 'inherit', windowsHide: true }).unref()`;

/**
 * Starts a Node program through a go-between that exits at once, so that it is nobody's descendant: some clients end
 * their server's whole process tree. The result is the go-between, whose streams the program has.
 */
export function spawnOrphan(node: string, args: string[], options: SpawnOptions): ChildProcess {
  const apart = { ...options, detached: true, windowsHide: true };
  return IS_WINDOWS
    ? spawn(node, ['-e', START_AND_LEAVE, ...args], apart)
    : spawn('/bin/sh', ['-c', '"$@" &', 'sh', node, ...args], apart);
}

/** Signals this process, which was started detached, and all that it has started. Windows can only kill them. */
export function endOwnTree(signal: NodeJS.Signals): void {
  if (!IS_WINDOWS) return void process.kill(-process.pid, signal);
  spawnSync('taskkill', ['/pid', String(process.pid), '/t', '/f'], { windowsHide: true });
  // Where taskkill is not allowed, Windows still ends a Node process's own children with it.
  process.exit(1);
}

/** The folder that Claude Desktop reads its configuration from. */
export function claudeDesktopFolder(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library/Application Support/Claude');
  // The MSIX package has a private copy of the roaming folder.
  const packages = join(process.env.LOCALAPPDATA ?? homedir(), 'Packages');
  const installed = IS_WINDOWS && fs.existsSync(packages) ? fs.readdirSync(packages) : [];
  const packaged = installed.find((name) => name.startsWith('Claude_'));
  if (packaged) return join(packages, packaged, 'LocalCache/Roaming/Claude');
  return join(process.env.APPDATA ?? process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'Claude');
}

/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630];

/**
 * Whether a watch on the directory has its event queued before a write returns. Only Linux promises that, and a
 * network's or a virtual machine's share misses the other side's writes.
 */
export const reportsWritesAtOnce = (dir: string): boolean =>
  process.platform === 'linux' && LOCAL_FILE_SYSTEMS.includes(fs.statfsSync(dir).type);
