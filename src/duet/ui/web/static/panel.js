// The small window over the table. What is typed in it outlasts Escape and a reload.

import * as draft from "./draft.js";
import { $, get } from "./net.js";

export const panel = $("#panel");
let shown = "";

const boxOf = (form) => $("textarea, input[name=text]:not([type])", form);
const ownerOf = (form) => `${shown} ${form.dataset.action}`;
const versionOf = (form) => form.elements.version?.value;

export function clear() {
  panel.close();
  panel.firstElementChild.replaceChildren();
}

export async function show(name = shown) {
  panel.firstElementChild.innerHTML = await get(`panel/${name}`);
  shown = name;
  $(".error", panel).textContent = "";
  for (const form of panel.querySelectorAll("form[data-action]")) {
    const kept = draft.read(ownerOf(form));
    if (kept && kept.version !== versionOf(form)) {
      draft.forget(ownerOf(form));
      $(".error", panel).textContent = "These words have changed since your unsaved edit, so it is gone.";
    } else if (kept && boxOf(form)) boxOf(form).value = kept.text;
  }
  if (!panel.open) panel.showModal();
  else $("textarea, input:not([type]), button", panel).focus();
}

// The panel closes at once, to show the story; a refusal brings it back with its words.
export async function send(form, act) {
  const [stays, owner] = ["stays" in form.dataset, ownerOf(form)];
  if (!stays) panel.close();
  try {
    await act();
  } catch (failure) {
    if (!panel.open) panel.showModal();
    throw failure;
  }
  draft.forget(owner);
  if (form.dataset.action === "veil") draft.forget(`edit/${form.elements.step.value} edit`);
  if (!panel.open) clear(); // It may quote what is now veiled.
  if (!stays) return;
  await show();
  ($(`[data-action="${form.dataset.action}"] [required]`, panel) ?? $("[required]", panel))?.focus();
}

panel.addEventListener("input", ({ target }) => {
  const { form, value } = target;
  if (target === boxOf(form)) draft.write(ownerOf(form), { text: value, version: versionOf(form) });
});
panel.addEventListener("reset", ({ target }) => draft.forget(ownerOf(target)));
