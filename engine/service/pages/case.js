// The case that a tab keeps, its place in the browser's history, and the requests that carry it.
import { nameOf, part, read } from "./controls.js";

const PREFIX = "hedgerow ";
const KEY = PREFIX + location.pathname;

// `drafts` holds what has been entered and not yet sent. `places` holds what each entry of the browser's history shows:
// the history itself has only an index, since even the name of a question can tell of a patient.
const newCase = () => ({ id: Math.random(), answers: {}, drafts: {}, dropped: {}, about: {}, places: [] });

function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // the browser allows no storage, so the case lasts as long as the page
  }
}

const keysIn = (storage) => Object.keys(storage).filter((key) => key.startsWith(PREFIX));

export let state = withStorage((storage) => JSON.parse(storage.getItem(KEY))) ?? newCase();
state.answers = { ...state.answers, ...state.dropped };
export const store = () => withStorage((storage) => storage.setItem(KEY, JSON.stringify(state)));

// The tab's other consultations count too, since they are about the same patient.
export function hasAnswers() {
  const stored = withStorage((storage) => keysIn(storage).map((key) => JSON.parse(storage.getItem(key)))) ?? [];
  return [state, ...stored].some((each) => Object.keys({ ...each.answers, ...each.drafts, ...each.dropped }).length);
}

let requests = new AbortController();

// A reply that is still on its way belongs to the last patient, so it is never read.
export function replace(given) {
  requests.abort();
  requests = new AbortController();
  withStorage((storage) => keysIn(storage).forEach((key) => storage.removeItem(key)));
  state = { ...newCase(), ...given };
  store();
}

// An answer that the rules do not take is offered again at the next reload, since they may have been saved half edited.
export function keepOnly(fitting) {
  const offered = Object.entries({ ...state.dropped, ...state.answers });
  state.dropped = Object.fromEntries(offered.filter(([name]) => !Object.hasOwn(fitting, name)));
  state.answers = fitting;
}

export function keepDraft(field) {
  const [name, answer, typed] = [nameOf(field), read(field), part(field, "name")?.value];
  state.drafts = { ...state.drafts, [name]: { kind: field.dataset.kind, answer, typed } };
  if (answer === undefined && !typed && !Object.hasOwn(state.answers, name)) delete state.drafts[name];
  store();
}

export function place() {
  if (history.state?.id !== state.id) {
    state.places.push({ view: "step" });
    history.replaceState({ id: state.id, index: state.places.length - 1 }, "");
  }
  return state.places[history.state.index];
}

export function moveTo(next) {
  state.places.push(next);
  store();
  history.pushState({ id: state.id, index: state.places.length - 1 }, "");
}

export async function post(action, body) {
  const [address, { signal }] = [document.querySelector("main").dataset.actions + action, requests];
  const reply = await fetch(address, { method: "POST", body, signal }).catch(() => {
    signal.throwIfAborted();
    throw new Error("the server did not answer. Your answers are kept, so try again");
  });
  if (!reply.ok) {
    const refusal = await reply.json().catch(() => ({ error: `the server replied ${reply.status}` }));
    throw new Error(refusal.error);
  }
  return reply;
}

export const call = async (action, more) => (await post(action, JSON.stringify({ answers: state.answers, ...more }))).json();
