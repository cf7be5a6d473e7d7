// One story's page: draws what Duet sends, and sends what the player does.

import * as book from "./book.js";
import * as draft from "./draft.js";
import { $, UNREACHABLE, address, attempt, confirmed, download, linkTo, post } from "./net.js";
import * as panels from "./panel.js";
import { choose } from "./partner.js";
import * as question from "./question.js";
import { hush } from "./speech.js";

const error = $("#error");
const { panel } = panels;
const closed = $("#closed");
const TYPING_PAUSE = 400;
let source = null;
let whole = false;
let typing = 0;
let veils = null;
let focusWanted = true;

const EVENTS = {
  steps: (data) => book.showSteps(data) || listen(),
  veils(count) {
    // Another tab has drawn one, and this one may be showing or saying the words.
    if (veils !== null && count > veils) {
      hush();
      panels.clear();
    }
    veils = count;
  },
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
    $("#whose").textContent = turn.whose;
    for (const name of ["tools", "glance"]) {
      const part = $(`#${name}`);
      if (part.drawn !== turn[name]) part.innerHTML = part.drawn = turn[name];
    }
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
  source = new EventSource(address("events", whole ? { whole } : {}));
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
  $("#tools").innerHTML = $("#tools").drawn = "";
  closed.hidden = false;
  $("p", closed).textContent = why;
}

async function open() {
  try {
    // The story may have been renamed since this page was opened.
    history.replaceState(null, "", `../../${linkTo(await post("open"))}`);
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
  const { warning } = button?.dataset ?? {};
  const [sent, head, ticket] = [question.answerOf(form, button), question.head(), question.ticket()];
  if (warning && !(await confirmed(`${button.textContent.trim()}?`, warning))) return;
  if (sent.text) question.changed();
  const sending = act({ do: "answer", answer: sent, ticket });
  if (!sent.text) return sending;
  try {
    await draft.whileSending(sending, head);
  } finally {
    question.restore(); // A refusal gives the words back. Table talk alone leaves the box empty.
  }
}

function sendPanel(form) {
  const { action, kind } = form.dataset;
  const fields = kind ? { text: kind, answer: question.answerOf(form) } : Object.fromEntries(new FormData(form));
  if (action.startsWith("veil")) hush();
  return panels.send(form, () => act({ do: action, ...fields }));
}

async function changePartner() {
  panel.close();
  if (await choose()) await open();
}

async function playOn({ after, offer }) {
  let reply = await post("../../new", { after, offer });
  if (reply.choose) {
    if (!(await choose())) return;
    reply = await post("../../new", { after, offer });
  }
  while (reply.confirm) {
    if (!(await confirmed("Before you begin", reply.text))) return;
    reply = await post("../../new", { after, offer, agreed: reply.confirm });
  }
  source?.close();
  location.href = `../../${linkTo(reply)}`;
  // A second click, while the next story's page loads, must not begin another.
  await new Promise((resolve) => addEventListener("pagehide", resolve, { once: true }));
}

function unfold(button) {
  button.ariaExpanded = button.ariaExpanded !== "true";
  $("#board").scrollIntoView();
}

const alertFor = (element) => (panel.contains(element) ? $(".error", panel) : error);

document.addEventListener("submit", (event) => {
  const [form, ticket] = [event.target, question.ticket()];
  const fields = Object.fromEntries(new FormData(form));
  if (form.id === "ask") attempt(ticket, error, () => answer(form, event.submitter));
  else if (form === closed) open();
  else if (form.dataset.action) attempt(form, alertFor(form), () => sendPanel(form));
  else if (form.dataset.download) attempt(form, alertFor(form), () => download(form.dataset.download, fields));
  else return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-download]");
  if (link) {
    event.preventDefault();
    attempt(link, alertFor(link), () => download(link.dataset.download));
  }
  const button = event.target.closest("button");
  if (!button) return;
  // By the second click of a pair, another question may lie under the pointer.
  if (event.detail > 1) return event.preventDefault();
  if (button.closest("#menu")) $("#menu").hidePopover();
  const { dataset } = button;
  if (dataset.do) attempt(question.ticket(), error, () => act({ do: dataset.do }));
  else if (dataset.panel) attempt(panel, alertFor(button), () => panels.show(dataset.panel));
  else if ("choose" in dataset) attempt(choose, error, changePartner);
  else if (dataset.offer) attempt(playOn, error, () => playOn(dataset));
  else if (dataset.pick) question.pickCard(button);
  else if (button.id === "stop") attempt(button, error, () => post("stop"));
  else if (button.id === "fold") unfold(button);
  else if (button.closest("#earlier")) {
    whole = true;
    listen();
    book.startAtTheTop();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !$("dialog[open], #menu:popover-open")) $("#stop")?.click();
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
