// `calva-bd` itself. Agents wait for `calva-bd hook` after every edit, so it does not load the other commands.
import { createRequire } from 'node:module';
import { CLI_BUNDLE, HOOK_BUNDLE } from '../../protocol/client/bundles';

const isHook = process.argv.length === 3 && process.argv[2] === 'hook';
createRequire(__filename)(`./${isHook ? HOOK_BUNDLE : CLI_BUNDLE}`);
