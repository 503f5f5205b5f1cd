// Opens a game, afresh or from a file, and saves one.

import { button, complain, dialog, field, form, h, sentence, toast } from "./dom.js";
import { newKey, remember } from "./memory.js";
import { call } from "./server.js";

/** The new game's id. */
export async function created(fields, name = "create") {
  const key = newKey();
  const answer = await call(name, { ...fields, key });
  if (answer.games) {
    const number = await whichGame(answer.games);
    return number && created({ ...fields, number }, name);
  }
  remember(answer.id, key);
  const result =
    answer.result && `the file gives the result ${answer.result}, which the position does not show`;
  const remarks = [...answer.remarks, result].filter(Boolean);
  if (remarks.length) toast(remarks.map((each) => `${sentence(each)}.`).join(" "));
  return answer.id;
}

export async function start(fields, name) {
  const id = await created(fields, name).catch(complain);
  if (id) location.hash = `#/game/${id}`;
}

function whichGame(count) {
  const number = h("input", { type: "number", min: 1, max: count, value: 1, required: true });
  return dialog(`The file has ${count} games`, (close) =>
    form(() => close(Number(number.value)), field("Which one", number), h("button.primary", null, "Open")),
  );
}

function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.includes(",") ? reader.result.split(",").at(-1) : "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

/** `fields()` says which game is meant where the file does not, and who plays. A seat that `is_proposed` gives way to the file. */
export function loadButton(label, overview, fields) {
  async function load() {
    const [file] = input.files;
    if (!file) return;
    try {
      if (file.size > overview.upload_bytes) {
        throw new Error(`${file.name}: a file has at most ${overview.upload_bytes >> 20} MB here`);
      }
      await start({ ...fields(), file: file.name, data: await base64Of(file) }, "load");
    } catch (error) {
      complain(error);
    }
    input.value = "";
  }
  const input = h("input", { type: "file", hidden: true, onchange: load });
  return h(
    "span.load",
    null,
    button(label, () => input.click()),
    input,
  );
}

export function download({ name, text }) {
  const address = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
