// The consultation's page. It sends the case whole with each request, and shows what comes back.
import { call, hasAnswers, keepDraft, keepOnly, moveTo, place, post, replace, state, store } from "./case.js";
import { addItem, all, nameOf, part, read, showFault, unpick, write } from "./controls.js";
import { addTyped } from "./names.js";

const main = document.querySelector("main");
const [view, urgent, unsent, trouble, forget, traceFile] = ["view", "urgent", "unsent", "trouble", "forget", "trace"].map(
  (id) => document.getElementById(id),
);
let drawn; // the place that is on the screen, which the history is ahead of while a reply is awaited

// Every handler of an event goes through this, so that no failure is silent.
const guarded = (handler) => async (event) => {
  try {
    await handler(event);
  } catch (error) {
    if (error.name === "AbortError") return; // a new case has begun
    const note = Object.assign(document.createElement("p"), { className: "alert" });
    note.textContent = `That did not work: ${error.message}.`;
    trouble.replaceChildren(note);
    trouble.scrollIntoView({ block: "nearest" });
  }
};

// Changes of view take turns, so that none overtakes an answer. Meanwhile nothing can be typed into the one that is going.
let lastTurn = Promise.resolve();
let turns = 0;
let nextFocus;

function inTurn(change) {
  const { id } = state;
  nextFocus = turns++ ? nextFocus : document.activeElement;
  main.ariaBusy = "true";
  view.inert = true;
  const turn = lastTurn.then(() => state.id === id && change()).finally(() => {
    if (--turns) return;
    main.ariaBusy = null;
    view.inert = false;
    nextFocus?.focus();
    if (fields().some(isTouched)) guarded(preview)();
  });
  lastTurn = turn.catch(() => {});
  return turn;
}

// Drawing

const fields = () => all(view, "fieldset");
const own = (mapping, key) => (Object.hasOwn(mapping, key) ? mapping[key] : undefined);
const isTouched = (field) => Object.hasOwn(state.drafts, nameOf(field));
const firstControl = (field) => all(field, "input, button").find((each) => each.offsetParent);
const defaultOf = (field) => field.dataset.default && JSON.parse(field.dataset.default);

function fill(field) {
  if (own(state.drafts, nameOf(field))?.kind !== field.dataset.kind) delete state.drafts[nameOf(field)]; // the rules changed
  const [draft, answer] = [own(state.drafts, nameOf(field)), own(state.answers, nameOf(field))];
  const offersDefault = answer === undefined && drawn.view === "step" && field.dataset.kind === "single";
  write(field, draft ? draft.answer : offersDefault ? defaultOf(field) : answer);
  if (draft?.typed && part(field, "name")) part(field, "name").value = draft.typed;
}

function drawUrgent(html) {
  if (urgent.dataset.drawn !== html) urgent.innerHTML = urgent.dataset.drawn = html;
  urgent.tabIndex = html && drawn.view === "form" ? 0 : -1; // above the form, it may have to be scrolled
}

function draw(reply, here, notices = "") {
  drawn = here;
  trouble.replaceChildren();
  drawUrgent(reply.urgent);
  view.innerHTML = notices + reply.view;
  for (const tab of all(document, "nav [data-view]")) tab.ariaCurrent = tab.dataset.view === here.view ? "page" : null;
  fields().forEach(fill);
  const names = new Set(fields().map(nameOf));
  const elsewhere = Object.keys(state.drafts).filter((name) => !names.has(name));
  if (here.view === "form") for (const name of elsewhere) delete state.drafts[name]; // nothing asks for them any more
  unsent.hidden = here.view === "form" || !elsewhere.length;
  store();
  const reference = document.getElementById("reference");
  if (reference) {
    const { case: label = "", ...notes } = state.about; // a trace that was opened may have others
    reference.value = label;
    document.getElementById("notes").textContent = Object.entries(notes).map((note) => note.join(": ")).join(" · ");
  }
  const entry = view.querySelector(".question :is([data-part=number], [data-part=name], [data-part=day])");
  nextFocus = entry ?? view.querySelector("h2[tabindex]");
  scrollTo(0, 0);
}

async function show(notices = "") {
  const here = place();
  const reply = await call(here.view, { change: here.change });
  keepOnly(reply.answers);
  if (reply.view) return draw(reply, here, notices);
  here.view = "summary"; // no question is left
  await show(notices + reply.notices);
}

// What was entered in the form counts in the view that follows it.
async function go(next) {
  if (drawn?.view === "form" && fields().some(isTouched)) return send(next);
  moveTo(next);
  return show();
}

// Answering

const UNFINISHED = { date: "Give a date that is in the calendar, with all four digits of its year.", time: "Give the whole time." };

function refuse(field, text) {
  showFault(field, text);
  nextFocus = firstControl(field);
}

// `next` is where to go after a form. Only on the way to the summary does a blank field take its default.
async function send(next) {
  const [here, shown] = [drawn, fields()];
  for (const field of shown.filter((each) => part(each, "name"))) {
    if (!(await addTyped(field))) return (nextFocus = part(field, "name"));
  }
  const halfTyped = view.querySelector("input:invalid");
  if (halfTyped) return refuse(halfTyped.closest("fieldset"), UNFINISHED[halfTyped.type]);
  const [given, answers] = [new Map(), { ...state.answers }];
  for (const field of shown) {
    const [name, answer] = [nameOf(field), read(field)];
    showFault(field, "");
    if (Object.hasOwn(answers, name) && !isTouched(field)) {
      given.set(name, answers[name]); // so it keeps every digit
    } else if (answer !== undefined) {
      given.set(name, answer);
    } else if (here.view === "step") {
      return refuse(field, "Give an answer, or choose “Don’t know”.");
    } else if (field.dataset.default && next.view === "summary") {
      given.set(name, defaultOf(field));
    } else if (Array.isArray(own(answers, name))) {
      return refuse(field, "This list is empty. Choose “None” or “Don’t know”.");
    } else {
      delete answers[name];
    }
  }
  const names = shown.map(nameOf);
  const reply = await call(here.view, { answers, given: Object.fromEntries(given), fields: names });
  if (reply.faults) {
    for (const fault of reply.faults) showFault(shown[names.indexOf(fault.name)], fault.text);
    return (nextFocus = firstControl(shown.find((field) => field.querySelector(".fault").textContent)));
  }
  for (const name of names) delete state.drafts[name];
  for (const name of given.keys()) delete state.dropped[name];
  state.answers = reply.answers;
  if (here.view === "step") here.change = names[0]; // so Back shows this question again, with its answer
  store();
  if (place() !== here) return show(); // Back was pressed meanwhile, or another view failed to come
  if (!reply.view || next.view !== "summary") {
    moveTo(next);
    return show(reply.notices);
  }
  if (here.view === "step") moveTo({ view: "step" });
  draw(reply, place());
  const added = here.view === "form" && fields().find((field) => !names.includes(nameOf(field)));
  if (added) nextFocus = firstControl(added);
}

const submit = () => turns || inTurn(() => send({ view: "summary" }));

// While the form is filled in, the urgent advice and the conclusions follow it. Nothing is kept until it is sent.
let latestPreview = 0;

function entered() {
  const [answers, given] = [{ ...state.answers }, new Map()];
  for (const field of drawn.view === "form" ? fields().filter(isTouched) : []) {
    if (read(field) === undefined || field.querySelector(":invalid")) delete answers[nameOf(field)];
    else given.set(nameOf(field), read(field));
  }
  return { answers, given: Object.fromEntries(given) };
}

async function preview() {
  if (turns || drawn?.view !== "form") return;
  const [request, shown] = [++latestPreview, view.querySelector(".so-far")];
  const reply = await call("preview", entered());
  if (request !== latestPreview || !shown.isConnected) return;
  drawUrgent(reply.urgent);
  if (shown.dataset.drawn !== reply.view) shown.innerHTML = shown.dataset.drawn = reply.view;
}

function pick(button, field) {
  const isAlone = drawn.view === "step";
  write(field, button.ariaPressed === "true" && !isAlone ? undefined : JSON.parse(button.dataset.answer));
  keepDraft(field);
  return isAlone ? submit() : preview();
}

// Explanations and files

async function explain(holder, kind) {
  const panel = holder.querySelector(".explanation");
  for (const tab of all(holder, ".tabs button")) tab.ariaPressed = `${tab.dataset.explain === kind}`;
  panel.dataset.kind = kind;
  panel.textContent = "…";
  const reply = await call("explain", { ...entered(), kind, goal: holder.dataset.goal && JSON.parse(holder.dataset.goal) });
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
  replace(given);
  view.replaceChildren();
  drawUrgent("");
  unsent.hidden = true;
  place().view = first;
  return inTurn(() => show(notices));
}

// A case that has answers is forgotten only once its user agrees.
function replaceCase(beginAnother) {
  if (!hasAnswers()) return beginAnother();
  forget.replace = beginAnother;
  forget.showModal();
}

function add(field, chosen) {
  part(field, "name").focus();
  return addTyped(field, chosen).then(preview);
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
  add: (_, field) => add(field),
  choose: (button, field) => add(field, button.dataset.name),
  row: (_, field) => firstControl(addItem(field)).focus(),
  remove(button, field) {
    button.closest("li").remove();
    keepDraft(field);
    firstControl(field).focus();
    return preview();
  },
  time(button, field) {
    button.parentElement.classList.remove("untimed");
    part(field, "time").focus();
  },
};

const on = (target, type, handler, options) => target.addEventListener(type, guarded(handler), options);

// The second click of a double click is not meant for a view that the first one brought.
let clicked;
on(view, "click", (event) => {
  if (event.detail < 2 || clicked === drawn) return (clicked = drawn);
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
on(document, "click", (event) => {
  const button = event.target.closest("button[type=button]");
  if (!button) return;
  const [data, field] = [button.dataset, button.closest("fieldset")];
  if (data.answer) return pick(button, field);
  if (data.view) return inTurn(() => go({ view: data.view }));
  if (data.change) return inTurn(() => go({ view: "step", change: JSON.parse(data.change) }));
  if (data.explain) return explain(button.closest("details"), data.explain);
  if (data.download) return download(data.download);
  if (data.do) return COMMANDS[data.do](button, field);
});
on(view, "submit", (event) => {
  event.preventDefault();
  return submit();
});
on(view, "change", preview);
on(view, "keydown", (event) => {
  const entry = event.target;
  if (event.key === "Enter" && event.repeat) return event.preventDefault(); // held down, it would accept the next default
  if (event.key === "Enter" && entry.dataset.part === "name" && entry.value.trim()) {
    event.preventDefault();
    return add(entry.closest("fieldset"));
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
on(window, "popstate", () => inTurn(show));
on(window, "pageshow", (event) => event.persisted && location.reload()); // it may hold a case that was forgotten since

guarded(() => inTurn(show))();
