// What is being typed, kept in the browser so that a reload loses none of it.
// Each draft belongs to one question, named by its head, or to one panel's form.

// The path's secret changes with each run, and a name may be used again by another story.
const key = () => `duet/${new URLSearchParams(location.search).get("id")}`;
let unstored = {};
let stored = true;

function all() {
  try {
    return stored ? (JSON.parse(localStorage.getItem(key())) ?? {}) : unstored;
  } catch {
    return unstored;
  }
}

export const read = (owner) => all()[owner];

export function write(owner, draft) {
  unstored = { ...all(), [owner]: draft };
  try {
    const json = JSON.stringify(unstored);
    if (json === "{}") localStorage.removeItem(key());
    else localStorage.setItem(key(), json);
  } catch {
    stored = false; // Storage is off or full. A draft still outlives a new question, if not a reload.
  }
}

export const forget = (owner) => write(owner, undefined);

// Gives each head whose question has passed with words unsent, and those words.
export function unsent({ head, answered }) {
  const left = [];
  for (const [owner, { text, sending }] of Object.entries(all())) {
    if (!/^\d+$/.test(owner) || Number(owner) === head) continue;
    // The next question can come before word that the draft was taken, or after a reload.
    if (!text?.trim() || (sending && answered.includes(Number(owner)))) forget(owner);
    else left.push([owner, text]);
  }
  return left;
}

export async function whileSending(request, head) {
  write(head, { ...read(head), sending: true });
  try {
    await request;
  } catch (failure) {
    if (read(head)) write(head, { ...read(head), sending: false });
    throw failure;
  }
  forget(head);
}
