import { createRequire } from 'node:module';
import { join } from 'node:path';
import * as vscode from 'vscode';

export const cursorCalls: object[] = [];

const mcp = {
  registerServer: async (config) => void cursorCalls.push({ registerServer: config }),
  unregisterServer: async (name) => void cursorCalls.push({ unregisterServer: name }),
};

/**
 * VS Code picks an extension's API object by the path that requires it, so requiring from there reaches that object.
 * This must precede the extension's loading: a bundled `import * as vscode` copies only the names that exist by then.
 */
export function poseAsCursor() {
  for (const { extensionPath, packageJSON } of vscode.extensions.all) {
    if (packageJSON.isBuiltin || packageJSON.name === 'driver') continue;
    const api = createRequire(join(extensionPath, 'package.json'))('vscode');
    api.cursor = { mcp };
    // A fork may be built on a VS Code from before tools could give images.
    if (packageJSON.name !== 'probe') delete api.LanguageModelDataPart;
  }
}
