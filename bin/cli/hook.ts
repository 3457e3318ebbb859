import { connectDaemon } from '../../protocol/client/connect';
import { ReviewEdit } from '../../protocol/messages/hook';
import { runHook } from '../hook/hook';

/** The hook's own bundle comes here when it finds no daemon to ask. */
export const hook = (): void =>
  runHook(async ({ edit, answer }) => answer(await (await connectDaemon()).rpc.sendRequest(ReviewEdit, edit)));
