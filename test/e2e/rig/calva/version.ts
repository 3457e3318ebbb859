import * as vscode from 'vscode';

export const manifest = () => vscode.extensions.getExtension('betterthantomorrow.calva')!.packageJSON;

/** Whether the Calva being imitated is at least 2.0.`patch`. */
export const since = (patch: number) => parseInt(manifest().version.split('.')[2]) >= patch;
