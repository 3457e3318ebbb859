// A batch that was refused for a repair in doubt is held for a while, so that the agent can pick one without resending it.
import { randomUUID } from 'node:crypto';
import { Failure } from '../../../protocol/failure';
import { MB } from '../../../protocol/limits';
import type { Offer } from '../../clojure/edit/mending';
import { BatchFailure, type FileEdit } from '../../edit/batch';
import { Recent } from '../../support/recent';
import type { BatchOptions } from './after-edit';

export interface BatchRequest {
  edits: FileEdit[];
  options: BatchOptions;
  /** The text that was picked for each broken code. */
  picked: Map<string, string>;
}

interface Held extends BatchRequest {
  folder: string;
  offers: Map<string, Offer>;
}

const PICK_ONE = 'To take a candidate, call clojure_edit_files with only {"pick": [its pick]}. Or correct the code.';

const held = new Recent<Held>(64 * MB);

const batchIdOf = (pick: string): string => pick.split('-')[0]!;

/** The failure, with each offer as a candidate to pick. */
export function holding(folder: string, request: BatchRequest, failure: BatchFailure): BatchFailure {
  const [id, offers] = [randomUUID().slice(0, 6), new Map<string, Offer>()];
  const isOnlyDoubt = failure.badEdits.every((bad) => bad.offers?.length);
  const badEdits = failure.badEdits.map(({ offers: own = [], ...bad }) => {
    const candidates = own.map((offer) => {
      const pick = `${id}-${offers.size + 1}`;
      offers.set(pick, offer);
      return { pick: isOnlyDoubt ? pick : undefined, shows: offer.shows };
    });
    return { ...bad, remedy: isOnlyDoubt ? PICK_ONE : bad.remedy, candidates };
  });
  if (!isOnlyDoubt) return new BatchFailure(badEdits);
  const size = [...offers.values()].reduce((sum, { text }) => sum + text.length, JSON.stringify(request.edits).length);
  held.set(id, { ...request, folder, offers }, size);
  return new BatchFailure(badEdits, 'Give one pick for each edit listed, or send the whole batch again.');
}

export const folderOfPick = (pick: string): string | undefined => held.get(batchIdOf(pick))?.folder;

/** The held batch, with the picks made. */
export function recall(folder: string, picks: string[]): BatchRequest {
  const batch = held.get(batchIdOf(picks[0]!));
  const picked = new Map(batch?.picked);
  for (const pick of picks) {
    const offer = batch?.folder === folder ? batch.offers.get(pick) : undefined;
    if (!offer) {
      throw new Failure(
        `${pick} is not a candidate of a batch that is still held.`,
        'Give picks from one reply, or send the edits again.',
      );
    }
    if (picked.has(offer.broken) && picked.get(offer.broken) !== offer.text) {
      throw new Failure(`${pick} is a second pick for the same code.`, 'Give one for each edit.');
    }
    picked.set(offer.broken, offer.text);
  }
  return { edits: batch!.edits, options: batch!.options, picked };
}

/** Once its batch is written, a repeated pick must not write it again. */
export const release = (picks: string[]): void => held.delete(batchIdOf(picks[0]!));
