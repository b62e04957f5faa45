// The consultation's page. It keeps the case in the tab, sends it whole with each request, and shows what comes back.
import { addItem, addName, all, nameOf, part, read, unpick, write } from "./controls.js";

const main = document.querySelector("main");
const [view, urgent, trouble, forget, traceFile] = ["view", "urgent", "trouble", "forget", "trace"].map((id) =>
  document.getElementById(id),
);
const KEY = `hedgerow ${location.pathname}`;

// `drafts` holds what has been entered and not yet sent. `places` holds what each entry of the browser's history shows:
// the history itself has only an index, since even the name of a question can tell of a patient.
const newCase = () => ({ id: Math.random(), answers: {}, drafts: {}, about: {}, places: [{ view: "step" }] });
let state = stored() ?? newCase();
let latest = 0; // only the reply to the latest request for a view is drawn
let isSending = false;

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null; // the browser allows no storage, so the case lasts as long as the page
  }
}

function store() {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(state));
  } catch {
    // As above.
  }
}

function place() {
  if (history.state?.id !== state.id) {
    state.places.push({ view: "step" });
    history.replaceState({ id: state.id, index: state.places.length - 1 }, "");
  }
  return state.places[history.state.index];
}

function moveTo(next) {
  state.places.push(next);
  history.pushState({ id: state.id, index: state.places.length - 1 }, "");
}

async function post(action, body) {
  const reply = await fetch(main.dataset.actions + action, { method: "POST", body }).catch(() => {
    throw new Error("the server did not answer. Your answers are kept, so try again");
  });
  if (!reply.ok) {
    const refusal = await reply.json().catch(() => ({ error: `the server replied ${reply.status}` }));
    throw new Error(refusal.error);
  }
  return reply;
}

const call = async (action, more) => (await post(action, JSON.stringify({ answers: state.answers, ...more }))).json();

// Every handler of an event goes through this, so that no failure is silent.
const guarded = (handler) => async (event) => {
  try {
    await handler(event);
  } catch (error) {
    const note = Object.assign(document.createElement("p"), { className: "alert" });
    note.textContent = `That did not work: ${error.message}.`;
    trouble.replaceChildren(note);
    trouble.scrollIntoView({ block: "nearest" });
  }
};

// Drawing

const fields = () => all(view, "fieldset");
const own = (mapping, key) => (Object.hasOwn(mapping, key) ? mapping[key] : undefined);
const defaultOf = (field) => field.dataset.default && JSON.parse(field.dataset.default);

function fill(field) {
  const [draft, answer] = [own(state.drafts, nameOf(field)), own(state.answers, nameOf(field))];
  const offersDefault = answer === undefined && place().view === "step" && field.dataset.kind === "single";
  write(field, draft ? draft.answer : offersDefault ? defaultOf(field) : answer);
  if (draft?.typed && part(field, "name")) part(field, "name").value = draft.typed;
}

function draw(reply, notices = "") {
  state.answers = reply.answers;
  store();
  trouble.replaceChildren();
  if (urgent.dataset.drawn !== reply.urgent) urgent.innerHTML = urgent.dataset.drawn = reply.urgent;
  view.innerHTML = notices + reply.view;
  for (const tab of all(document, "nav [data-view]")) tab.ariaCurrent = tab.dataset.view === place().view ? "page" : null;
  fields().forEach(fill);
  const reference = document.getElementById("reference");
  if (reference) {
    const { case: label = "", ...notes } = state.about; // a trace that was opened may have others
    reference.value = label;
    document.getElementById("notes").textContent = Object.entries(notes).map((note) => note.join(": ")).join(" · ");
  }
  const entry = view.querySelector(".question :is([data-part=number], [data-part=name], [data-part=day])");
  (entry ?? view.querySelector("h2[tabindex]")).focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function show(notices = "") {
  const [here, request] = [place(), ++latest];
  const reply = await call(here.view, { change: here.change });
  if (request !== latest) return;
  if (reply.view) return draw(reply, notices);
  state.answers = reply.answers;
  here.view = "summary"; // no question is left
  await show(notices + reply.notices);
}

function go(next) {
  moveTo(next);
  return show();
}

// Answering

function keepDraft(field) {
  state.drafts = { ...state.drafts, [nameOf(field)]: { answer: read(field), typed: part(field, "name")?.value } };
  store();
}

function showFault(field, text) {
  const fault = field.querySelector(".fault");
  fault.textContent = text;
  for (const input of all(field, "input")) {
    input.ariaInvalid = text ? "true" : null;
    input.setAttribute("aria-describedby", fault.id);
  }
  return fault;
}

const focusOn = (field) => all(field, "input, button").find((each) => each.offsetParent)?.focus();

// Names are checked as they are added, so a doubt is always about the last one.
async function addTyped(field) {
  const entry = part(field, "name");
  const isKnown = [...entry.list.options].some((option) => option.value === entry.value.trim());
  const names = (isKnown ? [entry.value] : entry.value.match(/"[^"]+"|[^,;]+/g) ?? []).map((name) => name.trim());
  showFault(field, "");
  for (const [index, name] of names.entries()) {
    if (!name) continue;
    unpick(field);
    const item = addName(field, name);
    const given = { [nameOf(field)]: read(field) };
    item.remove();
    const [fault] = (await call("check", { given })).faults;
    const rest = names.slice(index + 1);
    entry.value = (fault ? [name, ...rest] : rest).join(", ");
    if (!fault) addName(field, name);
    keepDraft(field);
    if (fault) {
      const note = showFault(field, fault.text);
      if (fault.meant) note.append(offers(field, { [`Use ${fault.meant}`]: fault.meant, [`Keep ${name}`]: `"${name}"` }, rest));
      entry.focus();
      return false;
    }
  }
  return true;
}

function offers(field, names, rest) {
  const row = Object.assign(document.createElement("div"), { className: "buttons" });
  for (const [label, name] of Object.entries(names)) {
    const button = row.appendChild(Object.assign(document.createElement("button"), { type: "button", textContent: label }));
    button.onclick = guarded(() => {
      part(field, "name").value = [name, ...rest].join(", ");
      part(field, "name").focus();
      return addOnce(field);
    });
  }
  return row;
}

// One list is checked at a time, and sending the form waits for it.
let adding = Promise.resolve();
const addOnce = (field) => (adding = adding.catch(() => {}).then(() => addTyped(field)));

async function send() {
  const [here, shown] = [place(), fields()];
  for (const field of shown.filter((each) => part(each, "name"))) if (!(await addOnce(field))) return;
  const [given, answers] = [new Map(), { ...state.answers }];
  for (const field of shown) {
    const [name, answer] = [nameOf(field), read(field)];
    showFault(field, "");
    if (Object.hasOwn(answers, name) && !Object.hasOwn(state.drafts, name)) {
      given.set(name, answers[name]); // it was not touched, so it keeps every digit
    } else if (answer !== undefined) {
      given.set(name, answer);
    } else if (here.view === "step") {
      showFault(field, "Give an answer, or choose “Don’t know”.");
      return focusOn(field);
    } else if (field.dataset.default) {
      given.set(name, defaultOf(field));
    } else if (Array.isArray(own(answers, name))) {
      showFault(field, "This list is empty. Choose “None” or “Don’t know”.");
      return focusOn(field);
    } else {
      delete answers[name];
    }
  }
  const [request, names] = [++latest, shown.map(nameOf)];
  const reply = await call(here.view, { answers, given: Object.fromEntries(given), fields: names });
  if (request !== latest) return;
  if (reply.faults) {
    for (const fault of reply.faults) showFault(shown[names.indexOf(fault.name)], fault.text);
    return focusOn(shown.find((field) => field.querySelector(".fault").textContent));
  }
  for (const name of names) delete state.drafts[name];
  state.answers = reply.answers;
  store();
  if (here.view === "step") here.change = names[0]; // so Back shows this question again, with its answer
  if (!reply.view) {
    moveTo({ view: "summary" });
    return show(reply.notices);
  }
  if (here.view === "step") moveTo({ view: "step" });
  draw(reply);
  const added = here.view === "form" && fields().find((field) => !names.includes(nameOf(field)));
  if (added) focusOn(added);
}

async function sendOnce() {
  if (isSending) return;
  isSending = true;
  main.ariaBusy = "true";
  try {
    await send();
  } finally {
    isSending = false;
    main.ariaBusy = null;
  }
}

function pick(button, field, event) {
  // The second click of a double click would land on the next question, and answer it unread.
  if (isSending || (event.detail > 1 && event.timeStamp - pick.last < 300)) return;
  pick.last = event.timeStamp;
  const isAlone = place().view === "step";
  write(field, button.ariaPressed === "true" && !isAlone ? undefined : JSON.parse(button.dataset.answer));
  keepDraft(field);
  if (isAlone) return sendOnce();
}

// Explanations and files

async function explain(holder, kind) {
  const panel = holder.querySelector(".explanation");
  for (const tab of all(holder, ".tabs button")) tab.ariaPressed = `${tab.dataset.explain === kind}`;
  panel.dataset.kind = kind;
  panel.textContent = "…";
  const reply = await call("explain", { kind, goal: holder.dataset.goal && JSON.parse(holder.dataset.goal) });
  if (panel.dataset.kind === kind) panel.innerHTML = reply.view;
}

async function download(what) {
  const reply = await post(what, JSON.stringify({ answers: state.answers, about: state.about }));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await reply.blob());
  link.download = `${main.dataset.name}-${what}.${what === "report" ? "html" : "json"}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}

function begin(given = {}, first = "step", notices = "") {
  state = { ...newCase(), ...given };
  store();
  view.replaceChildren();
  urgent.innerHTML = urgent.dataset.drawn = "";
  place().view = first;
  return show(notices);
}

// A case that has answers is forgotten only once its user agrees.
function replaceCase(replace) {
  if (!Object.keys({ ...state.answers, ...state.drafts }).length) return replace();
  forget.replace = replace;
  forget.showModal();
}

const COMMANDS = {
  new: () => replaceCase(begin),
  keep: () => forget.close(),
  forget() {
    forget.close();
    return forget.replace();
  },
  open: () => traceFile.click(),
  print: () => print(),
  add(_, field) {
    part(field, "name").focus();
    return addOnce(field);
  },
  row: (_, field) => focusOn(addItem(field)),
  remove(button, field) {
    button.closest("li").remove();
    keepDraft(field);
    focusOn(field);
  },
  time(button, field) {
    button.parentElement.classList.remove("untimed");
    part(field, "time").focus();
  },
};

const on = (target, type, handler, options) => target.addEventListener(type, guarded(handler), options);

on(document, "click", (event) => {
  const button = event.target.closest("button[type=button]");
  if (!button) return;
  const [data, field] = [button.dataset, button.closest("fieldset")];
  if (data.answer) return pick(button, field, event);
  const unsent = fields().some((each) => Object.hasOwn(state.drafts, nameOf(each))) && view.querySelector(".whole");
  if (data.view === "summary" && unsent) return unsent.requestSubmit(); // else it would lack what the form shows
  if (data.view) return go({ view: data.view });
  if (data.change) return go({ view: "step", change: JSON.parse(data.change) });
  if (data.explain) return explain(button.closest("details"), data.explain);
  if (data.download) return download(data.download);
  if (data.do) return COMMANDS[data.do](button, field);
});
on(view, "submit", (event) => {
  event.preventDefault();
  return sendOnce();
});
on(view, "keydown", (event) => {
  const entry = event.target;
  if (event.key === "Enter" && entry.dataset.part === "name" && entry.value.trim()) {
    event.preventDefault();
    return addOnce(entry.closest("fieldset"));
  }
});
on(view, "input", ({ target }) => {
  const field = target.closest("fieldset");
  if (field) {
    unpick(field);
    keepDraft(field);
  } else if (target.id === "reference") {
    state.about.case = target.value.trim() || undefined;
    store();
  }
});
on(view, "toggle", ({ target }) => {
  const kind = target.dataset.explain ?? (target.dataset.goal && "findings");
  if (kind && target.open && !target.querySelector(".explanation").dataset.kind) return explain(target, kind);
}, { capture: true });
on(traceFile, "change", async () => {
  const [file] = traceFile.files;
  const sent = post("open", file).finally(() => (traceFile.value = ""));
  const { notices, ...opened } = await (await sent).json();
  return replaceCase(() => begin(opened, "summary", notices));
});
on(window, "popstate", () => show());
on(window, "pageshow", (event) => event.persisted && location.reload()); // it may hold a case that was forgotten since

guarded(() => show())();
