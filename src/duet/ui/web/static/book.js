// The story as it is read: on the page, by a screen reader, or aloud.

import { $ } from "./net.js";
import { hush, speak } from "./speech.js";

const steps = $("#steps");
const live = $("#live");
const TOLD = "h2, h3, .voice, p";
const MOST_ANNOUNCED = 8;
const OPENING_STEPS = 3; // Up to here, a page opens at the premise.
let first = 0;
let following = true;
let newest = $("#intro");
let scrolledTo = 0;
let byHand = false; // The page also scrolls by itself, as it grows and shrinks.
let frame = 0;

export function announce(text) {
  const said = $("#said");
  said.append(Object.assign(document.createElement("p"), { textContent: text }));
  while (said.children.length > 3 * MOST_ANNOUNCED) said.firstChild.remove();
}

// Returns false if the story now ends before the part that this page holds.
export function showSteps({ length, changed, first: from }) {
  const anew = from !== undefined;
  if (anew) {
    first = from;
    steps.replaceChildren();
    $("#earlier").hidden = first === 0;
    if (length > OPENING_STEPS) newest = null;
  }
  if (length <= first && first > 0) return false;
  const all = [...steps.children];
  const gone = all.splice(length - first);
  gone.forEach((step) => step.remove());
  if (gone.length) takeBack();
  while (all.length < length - first) all.push(steps.appendChild(document.createElement("div")));
  const entries = Object.entries(changed).filter(([at]) => at >= first);
  for (const [at, html] of entries) {
    const step = all[at - first];
    const before = linesOf(step, TOLD);
    step.innerHTML = html;
    const after = linesOf(step, TOLD);
    if (before.some((line) => !after.includes(line))) takeBack();
    if (!anew && entries.length <= MOST_ANNOUNCED) tell(step, before);
  }
  const last = all.findLastIndex((step) => $(".prose", step));
  const opens = newest === $("#intro") && last === all.findIndex((step) => $(".prose", step));
  if (last >= 0 && last + first in changed && !opens) newest = $(".prose", all[last]);
  follow();
  return true;
}

const linesOf = (step, selector) => [...step.querySelectorAll(selector)].map((line) => line.textContent);

function tell(step, known) {
  step.classList.toggle("fresh", !known.length);
  const isNew = (line) => !known.includes(line);
  const told = linesOf(step, TOLD).filter(isNew).join(". ");
  if (told) announce(told);
  linesOf(step, ".prose:is(.model, .scenario) p").filter(isNew).forEach(speak);
}

// Words that have left the story are not read out, nor left for a screen reader.
function takeBack() {
  hush();
  $("#said").replaceChildren();
}

export function showLive(voice) {
  live.hidden = !voice;
  $(".voice", live).textContent = voice;
  $("p", live).replaceChildren();
  follow();
}

export function showWords(text) {
  $("p", live).append(text);
  follow();
}

// The player has acted, so they have read what came before.
export function moveOn() {
  following = true;
  byHand = false;
  newest = null;
  scrolledTo = scrollY;
  document.body.classList.remove("looking-back");
}

export function startAtTheTop() {
  following = false;
  document.body.classList.add("looking-back");
  scrollTo(0, 0);
}

// Scrolls towards the end, but never past the start of the newest passage.
export function follow() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => {
    if (!following) return;
    const unread = live.hidden && newest?.isConnected && newest;
    const limit = unread ? unread.getBoundingClientRect().top + scrollY - 72 : Infinity;
    scrollTo(0, Math.min(limit, document.documentElement.scrollHeight));
    scrolledTo = scrollY;
  });
}

const SCROLLING_KEYS = /^(Page|Arrow|Home|End|Tab)/;
for (const name of ["wheel", "touchmove", "pointerdown", "keydown"]) {
  const onThePage = ({ target }) => !target.closest?.("button, input, textarea, select, dialog");
  const scrolls = (event) => name !== "keydown" || SCROLLING_KEYS.test(event.key);
  addEventListener(name, (event) => (byHand ||= scrolls(event) && (name === "wheel" || onThePage(event))), { passive: true });
}

// The question keeps to the foot of the window, except while the player looks back.
addEventListener("scroll", () => {
  if (!byHand || Math.abs(scrollY - scrolledTo) <= 40) return;
  following = scrollY + innerHeight > document.documentElement.scrollHeight - 40;
  document.body.classList.toggle("looking-back", !following && scrollY < scrolledTo);
});
