// Adding typed names to a list. They go on it at once, so that typing can go on, and the server then checks each.
import { call, keepDraft } from "./case.js";
import { addName, all, asList, entryOf, nameOf, part, showFault, unpick } from "./controls.js";

function namesIn(entry) {
  const known = new Set([...entry.list.options].map((option) => option.value.toLowerCase()));
  const isOne = (text) => known.has(text.trim().toLowerCase()) || /^\s*"[^"]+"\s*$/.test(text);
  const pieces = isOne(entry.value) ? [entry.value] : entry.value.match(/\s*"[^"]+"|[^,;]+/g) ?? [];
  const names = pieces.flatMap((piece) => (isOne(piece) ? [piece] : piece.split(/(?:^|\s)(?:and|&)\s/i)));
  return names.map((name) => name.trim()).filter(Boolean);
}

function offers(names) {
  const row = Object.assign(document.createElement("div"), { className: "buttons" });
  for (const [label, name] of Object.entries(names)) {
    const button = row.appendChild(Object.assign(document.createElement("button"), { type: "button", textContent: label }));
    Object.assign(button.dataset, { do: "choose", name });
  }
  return row;
}

// A name in doubt leaves the list, and waits in the entry with those that came after it.
async function check(field) {
  for (let item; field.isConnected && (item = field.querySelector("[data-unchecked]")); ) {
    const items = all(field, ".items li");
    const given = { [nameOf(field)]: asList(items.slice(0, items.indexOf(item) + 1).map(entryOf)) };
    const [fault] = (await call("check", { given })).faults;
    if (fault && item.isConnected) {
      const [entry, waiting] = [part(field, "name"), all(field, "[data-unchecked]")];
      const [name, ...rest] = waiting.map((each) => entryOf(each)[0]);
      waiting.forEach((each) => each.remove());
      entry.value = [name, ...rest, entry.value].filter(Boolean).join(", ");
      keepDraft(field);
      const note = showFault(field, fault.text);
      if (fault.meant) note.append(offers({ [`Use ${fault.meant}`]: fault.meant, [`Keep ${name}`]: `"${name}"` }));
      note.dataset.about = name;
      entry.focus();
    }
    delete item.dataset.unchecked;
  }
  return !part(field, "name").value.trim();
}

let checking = Promise.resolve();

// It promises whether every name was taken. `chosen` stands for the name that was in doubt.
export function addTyped(field, chosen) {
  const [entry, doubted] = [part(field, "name"), showFault(field, "").dataset.about];
  const names = namesIn(entry).map((name) => (chosen && name === doubted ? chosen : name));
  for (const name of names) {
    const isListed = all(field, ".items li").some((item) => entryOf(item)[0].toLowerCase() === name.toLowerCase());
    if (!isListed) addName(field, name).dataset.unchecked = ""; // twice on the list, it would still count once
  }
  if (names.length) unpick(field);
  if (entry.value) {
    entry.value = "";
    keepDraft(field);
  }
  return (checking = checking.catch(() => {}).then(() => check(field)));
}
