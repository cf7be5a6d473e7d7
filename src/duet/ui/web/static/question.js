// The question's form, and the cards on the table that stand for its choices.

import * as draft from "./draft.js";
import { $ } from "./net.js";

const place = $("#question");
const pieces = $("#pieces");
const hasKeyboard = matchMedia("(pointer: fine)");
let shown = {};

export const ticket = () => shown.ticket ?? "";
export const head = () => shown.head;

// Returns true if the question is a new one.
export function showTurn(turn) {
  const before = shown;
  shown = turn;
  if (turn.board !== before.board) showBoard(turn.board);
  const isNew = turn.html !== before.html || turn.head !== before.head;
  if (isNew) {
    place.innerHTML = turn.html;
    $(".turn").scrollTop = 0;
    $("#fold").setAttribute("aria-expanded", turn.unfolds);
  }
  restore();
  showUnsent();
  return isNew;
}

function showBoard(html) {
  const turned = () => $(".turning", pieces)?.parentElement;
  const was = turned()?.dataset.state;
  pieces.innerHTML = html;
  $("#board").hidden = !pieces.children.length;
  const card = turned();
  if (!card || !was || was === card.dataset.state) return;
  // Drawn once as it lay before, so that it is seen to turn.
  const now = card.dataset.state;
  card.dataset.state = was;
  card.getBoundingClientRect();
  card.dataset.state = now;
}

export function restore() {
  const form = $("#ask");
  if (!form) return;
  // Words that Undo gives back are the draft until the player has one of their own.
  const { sending, ...values } = draft.read(shown.head) ?? { text: shown.draft };
  for (const [name, value] of Object.entries(values)) {
    const control = form.elements.namedItem(name);
    if (control && control.value !== value) control.value = value;
  }
  reflect();
}

export function changed() {
  draft.write(shown.head, Object.fromEntries(new FormData($("#ask"))));
  reflect();
}

// Words typed for a question that has passed go into another only if the player says so.
function showUnsent() {
  const left = draft.unsent(shown);
  const notices = (shown.ticket ? left : []).map(([owner, text]) => {
    const notice = $("#unsent-words").content.firstElementChild.cloneNode(true);
    const [use, dismiss] = notice.querySelectorAll("button");
    $("i", notice).textContent = text;
    use.hidden = !$("#ask textarea");
    dismiss.onclick = () => draft.forget(owner);
    use.onclick = () => {
      const box = $("#ask textarea");
      box.value = `${box.value} ${text}`.trim();
      changed();
      dismiss.click();
      box.focus();
    };
    return notice;
  });
  $("#unsent").replaceChildren(...notices);
}

function reflect() {
  const form = $("#ask");
  if (!form) return;
  form.classList.toggle("written", Boolean($("textarea", form)?.value.trim()));
  const values = new FormData(form);
  for (const card of pieces.querySelectorAll("[data-pick]")) {
    const { pick, item } = card.dataset;
    if (values.has(pick)) card.setAttribute("aria-pressed", values.get(pick) === item);
  }
}

export function focus() {
  // On a touch screen the keyboard would rise over the passage that has just come.
  const box = hasKeyboard.matches && $("textarea, input:not([type])", place);
  (box || $(".usual", place) || $(".primary", place) || place).focus({ preventScroll: true });
}

export function pickCard({ dataset: { pick, item } }) {
  const form = $("#ask");
  const button = [...form.querySelectorAll("button")].find((b) => b.name === pick && b.value === item);
  if (button) return form.requestSubmit(button);
  form.elements.namedItem(pick).value = item;
  changed();
}

// Enter sends the words, or with none does the usual thing. Shift-Enter starts a new line.
export function pressEnter(event) {
  const form = $("#ask");
  const { target } = event;
  if (!target.matches("input, textarea") || event.shiftKey || event.isComposing) return;
  if (target.matches("textarea") && !hasKeyboard.matches) return;
  event.preventDefault();
  // In a form that is being filled in, Enter goes on to the next line.
  const lines = [...form.querySelectorAll("input:not([type])")];
  const next = lines.includes(target) && lines[lines.indexOf(target) + 1];
  if (next && draft.read(shown.head)) return next.focus();
  form.requestSubmit($(form.matches(".written") ? ".send" : ".usual", form));
}

export function answerOf(form, button) {
  const answer = {};
  for (const [name, value] of new FormData(form)) {
    if (value.trim() && !name.includes(".")) answer[name] = value;
  }
  for (const group of form.querySelectorAll("[data-rows]")) {
    const rows = [...group.querySelectorAll(".line")].map((row) => [...row.querySelectorAll("[name]")]);
    answer[group.dataset.rows] = rows
      .filter(isUsed)
      .map((row) => Object.fromEntries(row.map((cell) => [cell.name.split(".")[2], cell.value])));
  }
  if (button?.name) answer[button.name] = button.value;
  if (!button?.matches(".send")) delete answer.text;
  return answer;
}

function isUsed(row) {
  const typed = row.filter((cell) => cell.matches("input"));
  return !typed.length || typed.some((cell) => cell.value.trim());
}
