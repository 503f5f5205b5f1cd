// Starts `ruleproof lsp`, which does all the work.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("ruleproof").get("path"), args: ["lsp"] };
  const documentSelector = ["python", "vdmsl"].map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("ruleproof", "Ruleproof", server, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
