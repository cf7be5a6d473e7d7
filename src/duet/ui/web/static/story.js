// One story's page: draws what Duet sends, and sends what the player does.

import * as book from "./book.js";
import * as draft from "./draft.js";
import { $, UNREACHABLE, attempt, get, post } from "./net.js";
import * as question from "./question.js";

const error = $("#error");
const panel = $("#panel");
const closed = $("#closed");
const TYPING_PAUSE = 400;
let source = null;
let whole = false;
let typing = 0;
let openPanel = "";
let focusWanted = true;

const EVENTS = {
  steps: (data) => book.showSteps(data) || listen(),
  live: book.showLive,
  words: book.showWords,
  notices(html) {
    $("#notices").innerHTML = html;
    book.follow();
  },
  intro(html) {
    $("#intro").innerHTML = html;
    document.title = `${$("h1").textContent} · Duet`;
  },
  status({ message, share }) {
    const [line, bar] = $("#status").children;
    if (message && !line.textContent) book.announce(message);
    $("#status").hidden = !message;
    line.textContent = message;
    bar.hidden = share === null;
    bar.value = share ?? 0;
    book.follow();
  },
  turn(turn) {
    $("#progress").textContent = turn.progress;
    $("#standing").textContent = turn.status;
    if ($("#tools").drawn !== turn.tools) $("#tools").innerHTML = $("#tools").drawn = turn.tools;
    if (!question.showTurn(turn)) return;
    // Focus goes to the question, unless the player has put it somewhere themselves.
    const adrift = document.activeElement === document.body;
    if (!panel.open && (focusWanted || adrift)) question.focus();
    if (turn.ticket) {
      focusWanted = false;
      const lines = document.querySelectorAll("#asked, #question .sheet > p");
      book.announce([...lines].map((line) => line.textContent).join(" "));
    }
    book.follow();
  },
  closed: showClosed,
};

function listen() {
  source?.close();
  source = new EventSource(whole ? "events?whole" : "events");
  for (const [name, show] of Object.entries(EVENTS)) {
    source.addEventListener(name, (event) => show(JSON.parse(event.data)));
  }
  source.onopen = () => {
    if (error.textContent === UNREACHABLE) error.textContent = "";
  };
  source.onerror = () => (error.textContent = UNREACHABLE);
}

function showClosed(why) {
  source?.close();
  book.showLive("");
  $("#status").hidden = $("#question").hidden = true;
  closed.hidden = false;
  $("p", closed).textContent = why;
}

async function open(model = "") {
  try {
    await post("open", { text: model });
  } catch (failure) {
    return showClosed(failure.message);
  }
  closed.hidden = true;
  $("#question").hidden = false;
  listen();
}

async function act(action) {
  clearTimeout(typing);
  book.moveOn();
  focusWanted = true;
  await post("act", { ticket: question.ticket(), ...action });
}

async function answer(form, button) {
  const sent = question.answerOf(form, button);
  const sending = act({ do: "answer", answer: sent });
  if (!sent.text) return sending;
  try {
    await draft.whileSending(sending, sent.text, question.head());
  } catch (failure) {
    question.restore();
    throw failure;
  }
}

async function showPanel(name) {
  panel.firstElementChild.innerHTML = await get(`panel/${name}`);
  openPanel = name;
  $(".error", panel).textContent = "";
  if (!panel.open) panel.showModal();
}

// The panel closes at once, to show the story; a refusal brings it back with its words.
async function sendPanel(form) {
  const stays = "stays" in form.dataset;
  if (!stays) panel.close();
  const { action, kind } = form.dataset;
  const fields = kind ? { text: kind, answer: question.answerOf(form) } : Object.fromEntries(new FormData(form));
  try {
    await act({ do: action, ...fields });
  } catch (failure) {
    if (!panel.open) panel.showModal();
    throw failure;
  }
  if (!stays) return;
  await showPanel(openPanel);
  ($(`[data-action="${form.dataset.action}"] [required]`, panel) ?? $("[required]", panel)).focus();
}

document.addEventListener("submit", (event) => {
  const [form, ticket] = [event.target, question.ticket()];
  if (form.id === "ask") attempt(ticket, error, () => answer(form, event.submitter));
  else if (form === closed) open(form.elements.text.value);
  else if (form.dataset.action) attempt(form, $(".error", panel), () => sendPanel(form));
  else return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  // By the second click of a pair, another question may lie under the pointer.
  if (event.detail > 1) return event.preventDefault();
  if (button.closest("#menu")) $("#menu").hidePopover();
  const { dataset } = button;
  if (dataset.do) attempt(question.ticket(), error, () => act({ do: dataset.do }));
  else if (dataset.panel) attempt(panel, error, () => showPanel(dataset.panel));
  else if (dataset.pick) question.pickCard(button);
  else if (button.id === "stop") attempt(button, error, () => post("stop"));
  else if (button.id === "fold") button.ariaExpanded = button.ariaExpanded !== "true";
  else if (button.closest("#earlier")) {
    whole = true;
    listen();
    book.startAtTheTop();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !panel.open && !$("#menu:popover-open")) $("#stop")?.click();
  if (event.key !== "Enter") return;
  if (event.repeat) event.preventDefault();
  else if (event.target.closest("#ask")) question.pressEnter(event);
});

$("#question").addEventListener("input", ({ target }) => {
  question.changed();
  if (!target.matches("textarea")) return;
  clearTimeout(typing);
  const sent = { ticket: question.ticket(), text: target.value };
  typing = setTimeout(() => post("typing", sent).catch(() => {}), TYPING_PAUSE);
});

history.scrollRestoration = "manual";
addEventListener("pagehide", () => source?.close());
addEventListener("pageshow", (event) => event.persisted && open());
open();
