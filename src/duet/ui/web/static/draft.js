// What is being typed, kept in the browser so that a reload loses none of it.

import { $ } from "./net.js";

// The path's secret changes with each run, and a name may be used again by another story.
const key = () => `duet/${location.pathname.split("/").at(-2)}/${$(".intro")?.dataset.seed}`;
let unstored = {};

function read() {
  try {
    return JSON.parse(localStorage.getItem(key())) ?? unstored;
  } catch {
    return unstored;
  }
}

function write(draft) {
  unstored = draft;
  try {
    if (draft.text || draft.fields) localStorage.setItem(key(), JSON.stringify(draft));
    else localStorage.removeItem(key());
  } catch {
    // Storage is off or full. The draft still outlives a new question, if not a reload.
  }
}

export function keep(form, head) {
  const { text = read().text, ...fields } = Object.fromEntries(new FormData(form));
  write({ text, head, fields });
}

// Words stay until they are sent, whatever is asked. Other fields belong to their question.
export function restore(form, head) {
  // The next question can come before word that the draft was taken, or after a reload.
  if (read().sending && read().head !== head) write({});
  const draft = read();
  const values = { ...(draft.head === head && draft.fields), text: draft.text ?? "" };
  for (const [name, value] of Object.entries(values)) {
    const control = form.elements.namedItem(name);
    if (control) control.value = value;
  }
}

export async function whileSending(request, text, head) {
  write({ text, head, sending: true });
  try {
    await request;
  } catch (failure) {
    write({ text, head });
    throw failure;
  }
  if (read().sending) write({});
}
