// Starts `detent lsp` for specs, and recognises scripts.

const fs = require("fs");
const path = require("path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

function holdsSpec(folder) {
  try {
    return fs.readdirSync(folder).some((name) => /\.(hsm|scxml|puml|plantuml|mmd)$/.test(name));
  } catch {
    return false;
  }
}

// Other tools use the ending .run too, so only an unclaimed file with a spec beside or above it is taken.
function claimScript(document) {
  if (document.languageId !== "plaintext" || !document.fileName.endsWith(".run")) {
    return;
  }
  const folder = path.dirname(document.fileName);
  if (!document.lineAt(0).text.startsWith("#") && [folder, path.dirname(folder)].some(holdsSpec)) {
    vscode.languages.setTextDocumentLanguage(document, "detent-script");
  }
}

exports.activate = (context) => {
  vscode.workspace.textDocuments.forEach(claimScript);
  context.subscriptions.push(vscode.workspace.onDidOpenTextDocument(claimScript));

  const server = { command: vscode.workspace.getConfiguration("detent").get("path"), args: ["lsp"] };
  client = new LanguageClient("detent", "Detent", server, { documentSelector: [{ language: "detent" }] });
  return client.start();
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
