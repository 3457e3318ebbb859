import * as vscode from 'vscode';

// Neither is in the types of VS Code 1.96.
const { cursor, LanguageModelDataPart } = vscode as any;

export function activate() {
  cursor?.mcp.registerServer({ name: 'probe' });
  vscode.lm.registerTool<{ text: string; confirm?: boolean }>('probe_echo', {
    prepareInvocation: ({ input }) =>
      input.confirm ? { confirmationMessages: { title: 'Echo?', message: input.text } } : {},
    invoke: ({ input }) =>
      new vscode.LanguageModelToolResult([
        new vscode.LanguageModelTextPart(input.text),
        LanguageModelDataPart.image(new Uint8Array(3), 'image/png'),
      ]),
  });
}
