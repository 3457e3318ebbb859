// Each row: what has happened, the next action, and what the handler must decide.
import { expect, test } from 'vitest';
import { Secret } from '../../daemon/app/actions';
import { emptyDb, newFolder } from '../../daemon/app/db';
import { handle } from '../../daemon/app/handlers';

const folder = '/shop';
const nbb = { kind: 'nbb', program: ['node', 'cli.js'] };
const deps = { kind: 'deps', program: ['clojure'] };
const listening = { server: { state: 'listening', port: 7 } };
const client = { clients: { c: { folder, name: 'agent', pid: 1 } } };
const windowWith = (settings = {}) => ({
  name: 'w',
  pid: 1,
  focusedAt: 1,
  userSettings: {},
  folders: [{ path: folder, settings }],
});

const automatic = { settings: { ...newFolder.settings, autoStartMCPServer: true } };
const window = { windows: { w: windowWith() } };

const open = (facts = {}, rest = {}) => ({ ...emptyDb, folders: { [folder]: { ...newFolder, ...facts } }, ...rest });
const kept = (facts) => ({ remembered: { [folder]: facts } });
const on = (type, fields = {}) => ({ type, folder, ...fields });
const types = (list: any[] = []) => list.map(({ type }) => type);

const ROWS: [string, any, any, { db?: any; dxs?: string[]; fxs?: string[] }][] = [
  [
    'a start reopens `up` folders and sweeps old port files',
    emptyDb,
    { type: 'daemon/started', stored: kept({ up: {}, last: { asked: 0, port: 7 } }) },
    { dxs: ['folder/review', 'daemon/review'], fxs: ['remove-port-file'] },
  ],
  ['an idle daemon leaves', open(), { type: 'daemon/idle' }, { dxs: ['daemon/leave'] }],
  ['one with a client stays', open({}, client), { type: 'daemon/idle' }, {}],
  ['one with an `up` folder stays', open({}, kept({ up: {} })), { type: 'daemon/idle' }, {}],
  ['retiring waits for calls', open(), { type: 'daemon/retire' }, { db: { phase: 'retiring' }, fxs: ['await-idle'] }],
  [
    '`stop` forgets `up`',
    open({}, kept({ up: {} })),
    { type: 'daemon/leave', why: 'stop' },
    { db: { phase: 'leaving', ...kept({ up: undefined }) }, fxs: ['save-state', 'exit'] },
  ],
  [
    'an upgrade keeps it',
    open({}, kept({ up: { repls: [nbb] } })),
    { type: 'daemon/leave', why: 'upgrade' },
    { db: kept({ up: { repls: [nbb] } }), fxs: ['save-state', 'exit'] },
  ],
  ['a leaving daemon decides nothing', open({}, { ...client, phase: 'leaving' }), { type: 'client/left', id: 'c' }, {}],

  [
    "a window's folders are reviewed",
    emptyDb,
    { type: 'window/announced', id: 'w', facts: windowWith() },
    { db: { windows: { w: windowWith() } }, dxs: ['folder/review', 'daemon/review'] },
  ],
  ['a peer that was no window closes', open(), { type: 'window/closed', id: 'x' }, {}],
  [
    'a client that leaves gives up its sessions',
    open({}, client),
    { type: 'client/left', id: 'c' },
    { dxs: ['folder/review'], fxs: ['release-caller'] },
  ],
  [
    'a client that joins again keeps its name',
    open({}, client),
    on('client/joined', { id: 'c', pid: 2 }),
    { db: { clients: { c: { name: 'agent', pid: 2 } } }, dxs: ['folder/review'] },
  ],

  ['a new folder is opened', emptyDb, on('folder/review'), { fxs: ['open-folder'] }],
  [
    'turning evaluation off tells the clients',
    open({}, { windows: { w: windowWith({ enableMcpReplEvaluation: false }) } }),
    on('folder/review'),
    { dxs: ['server/review', 'daemon/review'], fxs: ['await-idle', 'announce-lists'] },
  ],
  ['an idle folder is released', open(), on('folder/idle'), { fxs: ['stop-repls', 'release-folder', 'save-state'] }],
  ['a held one is not', open({}, client), on('folder/idle'), {}],
  [
    '`down` ends its REPLs',
    open({}, kept({ up: { repls: [nbb] } })),
    on('folder/down'),
    { db: kept({ up: undefined }), dxs: ['folder/review'], fxs: ['stop-repls'] },
  ],

  ['a client starts the server', open({}, client), on('server/review', { asked: 0 }), { fxs: ['listen'] }],
  [
    'unless the user stopped it',
    open({}, { ...client, ...kept({ choice: 'stopped' }) }),
    on('server/review', { asked: 0 }),
    {},
  ],
  [
    'a window first looks for Clojure',
    open(automatic, window),
    on('server/review', { asked: 0 }),
    { fxs: ['look-for-clojure'] },
  ],
  [
    'and starts it if there is some',
    open({ ...automatic, hasClojure: true }, window),
    on('server/review', { asked: 0 }),
    { fxs: ['listen'] },
  ],
  [
    'but not if there is none',
    open({ ...automatic, hasClojure: false }, window),
    on('server/review', { asked: 0 }),
    {},
  ],
  [
    'unless the user says so',
    open({ hasClojure: false }, { ...window, ...kept({ choice: 'started' }) }),
    on('server/review', { asked: 0 }),
    { fxs: ['listen'] },
  ],
  ['it stops when nobody holds it', open(listening), on('server/review', { asked: 0 }), { fxs: ['stop-listening'] }],
  [
    'it stays on its port',
    open(listening, { ...client, ...kept({ last: { asked: 0, port: 7 } }) }),
    on('server/review', { asked: 0 }),
    {},
  ],
  [
    'and moves when the setting does',
    open(listening, { ...client, ...kept({ last: { asked: 0, port: 7 } }) }),
    on('server/review', { asked: 9 }),
    { fxs: ['listen'] },
  ],

  [
    "an `up` folder's REPL is remembered",
    open({}, kept({ up: { repls: [nbb] } })),
    on('launch/start', { recipe: deps }),
    { db: kept({ up: { repls: [nbb, deps] } }), fxs: ['save-state', 'start-repl'] },
  ],
  [
    'a second start is none',
    open({ launches: { deps: { state: 'starting' } } }),
    on('launch/start', { recipe: deps }),
    {},
  ],
  [
    'a restart is',
    open({ launches: { deps: { state: 'running', address: 7 } } }),
    on('launch/start', { recipe: deps, replaces: true }),
    { fxs: ['save-state', 'start-repl'] },
  ],
  [
    'stored REPLs are resumed',
    open({}, kept({ up: { repls: [nbb] } })),
    on('folder/review'),
    { dxs: ['server/review', 'launch/resume', 'daemon/review'], fxs: ['await-idle'] },
  ],
  [
    'but not with evaluation off',
    open({ fileSettings: { enableMcpReplEvaluation: false } }, kept({ up: { repls: [nbb] } })),
    on('folder/review'),
    { dxs: ['server/review', 'daemon/review'], fxs: ['await-idle', 'announce-lists'] },
  ],
  ['nbb comes back', open(), on('launch/resume', { recipe: nbb }), { dxs: ['launch/start'] }],
  [
    'a JVM waits for a caller',
    open(),
    on('launch/resume', { recipe: deps }),
    { db: { folders: { [folder]: { launches: { deps: { state: 'ended' } } } } } },
  ],
];

test.each(ROWS)('%s', (_, db, action, { db: expected = {}, dxs = [], fxs = [] }) => {
  const before = structuredClone(db);
  const decision = handle(db, action);
  expect({ dxs: types(decision.dxs), fxs: types(decision.fxs) }).toEqual({ dxs, fxs });
  expect(decision.db ?? db).toMatchObject(expected);
  expect(db).toEqual(before);
});

test.each([
  [{}, [9, 7, 0]],
  [{ '/other': { last: { asked: 9, port: 9 } } }, [7, 9, 0]],
])('a folder that missed its port gets it back, unless it is now the port of another: %j', (others, ports) => {
  const remembered = { ...others, [folder]: { last: { asked: 9, port: 7 } } };
  expect(handle(open({}, { ...client, remembered }), on('server/review', { asked: 9 })).fxs).toMatchObject([{ ports }]);
});

test("a logged action does not show the caller's environment", () => {
  const action = on('launch/start', { recipe: deps, variables: new Secret({ TOKEN: 'hush' }) });
  expect(JSON.stringify(action)).not.toContain('hush');
});
