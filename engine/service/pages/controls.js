// Reading an answer from the controls of one question, and writing one back. `undefined` is a question left blank.
// What an answer means, and whether it is allowed, is for the server to say.

export const all = (root, selector) => [...root.querySelectorAll(selector)];
export const part = (root, name) => root.querySelector(`[data-part=${name}]`);
export const nameOf = (field) => JSON.parse(field.dataset.name);
const wordOf = (input) => JSON.parse(input.dataset.of);
const isMapping = (answer) => answer !== null && typeof answer === "object" && !Array.isArray(answer);
const percent = (degree) => (typeof degree === "number" ? `${+(100 * degree).toPrecision(12)}` : `${degree}`.replace(/%$/, ""));
const around = (unit) => JSON.parse(unit.dataset.around);
const BARE_NUMBER = /^[-+−]?[\p{Nd}.,'’\s]+(e[-+]?\d+)?$/iu;

// A cell is one value: a word, a number with its unit, or a day with its time.
const CELLS = {
  word: {
    read: (cell) => part(cell, "word").value.trim(),
    write: (cell, value) => (part(cell, "word").value = value),
  },
  number: {
    read(cell) {
      const typed = part(cell, "number").value.trim();
      const unit = part(cell, "unit")?.selectedOptions[0] ?? cell.querySelector("[data-around]");
      // The unit goes with the number, so that the answer keeps its meaning if the rules change theirs.
      return unit && BARE_NUMBER.test(typed) ? around(unit).join(typed) : typed;
    },
    write(cell, value) {
      const text = (part(cell, "number").value = `${value}`);
      for (const unit of all(cell, "[data-around]")) {
        for (const [before, after] of [around(unit), ["", ` ${unit.textContent}`]]) {
          const number = text.slice(before.length, text.length - after.length);
          if (text !== before + number + after || !BARE_NUMBER.test(number)) continue;
          part(cell, "number").value = number;
          unit.selected = true;
        }
      }
    },
  },
  date: {
    read: (cell) => `${part(cell, "day").value} ${part(cell, "time").value}`.trim(),
    write(cell, value) {
      const [, day, time] = /^(?:(\d{4}-\d\d-\d\d)(?:[ T]([\d:.]+))?)?$/.exec(value) ?? [null, value];
      if (day && !/^\d{4}-\d\d-\d\d$/.test(day)) part(cell, "day").type = "text"; // a date picker has no offsets
      part(cell, "day").value = day ?? "";
      part(cell, "time").value = time ?? "";
      if (time) cell.classList.remove("untimed");
    },
  },
};
const cells = (root) => all(root, "[data-cell]");
const readCell = (cell) => CELLS[cell.dataset.cell].read(cell);
const writeCell = (cell, value) => CELLS[cell.dataset.cell].write(cell, value ?? "");

export function addItem(field) {
  const item = field.querySelector("template").content.firstElementChild.cloneNode(true);
  field.querySelector(".items").append(item);
  return item;
}

export function addName(field, name, degree = 1) {
  const item = addItem(field);
  const shown = name.replace(/^"(.+)"$/, "$1");
  item.dataset.entry = JSON.stringify([name, degree]);
  item.firstElementChild.textContent = degree === 1 ? shown : `${shown} (${degree === null ? "?" : `${percent(degree)}%`})`;
  item.lastElementChild.ariaLabel = `Remove ${shown}`;
  return item;
}

// Each name of a list with its degree, which is 1 unless the list came from a trace that says otherwise.
const entries = (answer) => (isMapping(answer) ? Object.entries(answer) : (answer ?? []).map((name) => [name, 1]));

export const entryOf = (item) => JSON.parse(item.dataset.entry);

export function asList(pairs) {
  if (!pairs.length) return undefined;
  return pairs.every(([, degree]) => degree === 1) ? pairs.map(([name]) => name) : Object.fromEntries(pairs);
}

const KINDS = {
  words: {
    read(field) {
      const given = all(field, "[data-part=degree]").filter((input) => input.value.trim());
      const degrees = given.map((input) => [wordOf(input), `${percent(input.value.trim())}%`]);
      if (!degrees.length) return part(field, "word")?.value.trim() || undefined;
      return degrees[0][0] === "" ? degrees[0][1] : Object.fromEntries(degrees);
    },
    write(field, answer) {
      const degrees = new Map(isMapping(answer) ? Object.entries(answer) : [["", answer]]);
      for (const input of all(field, "[data-part=degree]")) {
        const degree = degrees.get(wordOf(input));
        input.value = degree === undefined ? "" : percent(degree);
        if (input.value) input.closest("details").open = true;
      }
      if (part(field, "word")) part(field, "word").value = typeof answer === "string" ? answer : "";
    },
  },
  single: {
    read: (field) => readCell(cells(field)[0]) || undefined,
    write: (field, answer) => writeCell(cells(field)[0], answer),
  },
  ticks: {
    read: (field) => asList(all(field, "input:checked").map((box) => [wordOf(box), JSON.parse(box.dataset.degree)])),
    write(field, answer) {
      const degrees = new Map(entries(answer));
      for (const box of all(field, "input")) {
        box.checked = degrees.has(wordOf(box));
        box.dataset.degree = JSON.stringify(box.checked ? degrees.get(wordOf(box)) : 1);
      }
    },
  },
  names: {
    read: (field) => asList(all(field, ".items li").map(entryOf)),
    write(field, answer) {
      field.querySelector(".items").replaceChildren();
      part(field, "name").value = "";
      for (const [name, degree] of entries(answer)) addName(field, name, degree);
    },
  },
  series: {
    read(field) {
      const row = (item) => [...cells(item).map(readCell), ...JSON.parse(item.dataset.rest ?? "[]")];
      const rows = all(field, ".items li").map(row).filter((values) => values.some(Boolean));
      return rows.length ? rows : undefined;
    },
    write(field, answer) {
      field.querySelector(".items").replaceChildren();
      for (const values of answer ?? [[]]) {
        const item = addItem(field);
        cells(item).forEach((cell, place) => writeCell(cell, values[place]));
        item.dataset.rest = JSON.stringify(values.slice(cells(item).length)); // the degree of a dated yes/no
      }
    },
  },
};

export function read(field) {
  const picked = field.querySelector("[data-answer][aria-pressed=true]");
  return picked ? JSON.parse(picked.dataset.answer) : KINDS[field.dataset.kind].read(field);
}

export function unpick(field) {
  for (const pick of all(field, "[data-answer]")) pick.ariaPressed = "false";
}

export function write(field, answer) {
  const spelt = field.dataset.kind === "words" && !field.querySelector(".choices") ? { yes: true, no: false } : {};
  const wanted = JSON.stringify(Object.hasOwn(spelt, answer) ? spelt[answer] : answer);
  const picked = all(field, "[data-answer]").find((pick) => JSON.stringify(JSON.parse(pick.dataset.answer)) === wanted);
  unpick(field);
  if (picked) picked.ariaPressed = "true";
  KINDS[field.dataset.kind].write(field, picked ? undefined : answer);
}

export function showFault(field, text) {
  const fault = field.querySelector(".fault");
  fault.textContent = text;
  for (const input of all(field, "input")) {
    input.ariaInvalid = text ? "true" : null;
    input.setAttribute("aria-describedby", fault.id);
  }
  return fault;
}
