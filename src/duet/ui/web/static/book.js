// The story as it is read: on the page, by a screen reader, or aloud.

import { $ } from "./net.js";
import { speak } from "./speech.js";

const steps = $("#steps");
const live = $("#live");
const MOST_ANNOUNCED = 8;
const OPENING_STEPS = 3; // Up to here, a page opens at the premise.
let first = 0;
let following = true;
let newest = $("#intro");
let scrolledTo = 0;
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
  all.splice(length - first).forEach((gone) => gone.remove());
  while (all.length < length - first) all.push(steps.appendChild(document.createElement("div")));
  const entries = Object.entries(changed).filter(([at]) => at >= first);
  for (const [at, html] of entries) {
    const step = all[at - first];
    step.innerHTML = html;
    if (!anew && entries.length <= MOST_ANNOUNCED) tell(step);
  }
  const last = all.findLastIndex((step) => $(".prose", step));
  if (last >= 0 && last + first in changed) newest = $(".prose", all[last]);
  follow();
  return true;
}

function tell(step) {
  step.classList.add("fresh");
  const lines = (selector) => [...step.querySelectorAll(selector)].map((line) => line.textContent);
  const told = lines("h2, h3, .voice, p").join(". ");
  if (told) announce(told);
  lines(".prose:is(.model, .scenario) p").forEach(speak);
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
  newest = null;
  scrolledTo = scrollY;
}

export function startAtTheTop() {
  following = false;
  scrollTo(0, 0);
}

// Scrolls towards the question, but never past the start of the newest passage.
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

addEventListener("scroll", () => {
  const atTheEnd = scrollY + innerHeight > document.documentElement.scrollHeight - 40;
  if (Math.abs(scrollY - scrolledTo) > 40) following = atTheEnd;
});
