// Which folder an MCP client is served. Clients start their servers in all sorts of places, and a global entry starts
// one in every project, so a folder needs Clojure in it or the user's word.
import { existsSync } from 'node:fs';
import { Failure } from '../../protocol/failure';
import type { Place } from '../../protocol/messages/daemon';
import { isInside } from '../../protocol/platform/files';
import { canBeProject, PORT_FILE, projectAround } from '../../protocol/platform/paths';
import { type Db, isHeld, portOf } from '../app/db';
import { hasClojure } from '../project/has-clojure';
import { existingFolder, isFolder, openedFolders } from './routing';

const UP = 'To use the tools there all the same, the user runs `calva-bd up` in it.';
const NAME_IT = `Start the client in a Clojure project, or give the relay that project's ${PORT_FILE}.`;

async function servable(db: Db, folders: string[]): Promise<string[]> {
  const candidates = [...new Set(folders)].filter((folder) => canBeProject(folder) && existsSync(folder));
  const isChosen = (folder: string): boolean => Boolean(db.remembered[folder]?.up ?? db.remembered[folder]?.choice);
  const verdicts = await Promise.all(candidates.map(async (folder) => isChosen(folder) || (await hasClojure(folder))));
  return candidates.filter((_, i) => verdicts[i]);
}

const heldFolders = (db: Db): string[] => Object.keys(db.folders).filter((folder) => isHeld(db, folder));

/** The folder that had the port, or else asks for it, while no server is on it. */
async function folderOfIdlePort(db: Db, port: number): Promise<string | undefined> {
  const known = Object.entries(db.remembered);
  const tiers = [
    known.filter(([, { last }]) => last?.port === port).map(([folder]) => folder),
    heldFolders(db).filter((folder) => db.folders[folder]!.settings.mcpSocketServerPort === port),
    known.filter(([, { last }]) => last?.asked === port).map(([folder]) => folder),
  ];
  for (const tier of tiers) {
    const folders = await servable(db, tier);
    if (folders.length === 1) return folders[0];
  }
  return undefined;
}

function chooseAmong(projects: string[], cwd: string): string {
  const around = projects.filter((project) => isInside(project, cwd));
  const [chosen, ...others] = around.length > 0 ? around : projects;
  if (others.length === 0) return chosen!;
  throw new Failure(
    `The client works in several Clojure projects: ${projects.join(', ')}.`,
    `Give the relay the ${PORT_FILE} of one, in an entry for each.`,
  );
}

export async function folderForClient(db: Db, { cwd, folder, port, roots = [] }: Place): Promise<string> {
  if (folder !== undefined && canBeProject(existingFolder(folder))) {
    const [named] = await servable(db, [existingFolder(folder)]);
    if (named) return named;
    throw new Failure(`${folder} has no Clojure in it, so it is not served.`, UP);
  }
  const rootFolders = roots.filter(isFolder);
  const starts = (rootFolders.length > 0 ? rootFolders : [cwd]).map(existingFolder);
  const around = starts.map((start) => projectAround(start, openedFolders(db)) ?? start);
  const projects = await servable(db, around);

  const atPort = heldFolders(db).find((held) => port !== undefined && portOf(db, held) === port);
  if (atPort && (projects.length === 0 || projects.includes(atPort))) return atPort;
  if (atPort) {
    throw new Failure(
      `Port ${port} serves ${atPort}, but this client runs in ${projects.join(', ')}.`,
      "Remove the port from the client's configuration; the relay finds the project by itself.",
    );
  }
  if (projects.length > 0) return chooseAmong(projects, cwd);
  const ofPort = port === undefined ? undefined : await folderOfIdlePort(db, port);
  if (ofPort) return ofPort;

  const served = await servable(db, heldFolders(db));
  const isNowhere = !around.some(canBeProject);
  if (isNowhere && port === undefined && served.length === 1) return served[0]!;
  const lack = isNowhere ? 'is not a project' : 'has no Clojure in it';
  const choices = served.length > 0 ? `Served now: ${served.join(', ')}.` : '';
  throw new Failure(
    `${around.join(', ')} ${lack}${port === undefined ? '' : `, and no folder is served on port ${port}`}.`,
    [NAME_IT, isNowhere ? '' : UP, choices].filter(Boolean).join(' '),
  );
}
