// The small window over the table. What is typed in it outlasts Escape and a reload.

import * as draft from "./draft.js";
import { $, get } from "./net.js";

export const panel = $("#panel");
let shown = "";

const boxOf = (form) => $("textarea, input[name=text]:not([type])", form);
const ownerOf = (form) => `${shown} ${form.dataset.action}`;

export async function show(name = shown) {
  panel.firstElementChild.innerHTML = await get(`panel/${name}`);
  shown = name;
  for (const form of panel.querySelectorAll("form[data-action]")) {
    const kept = draft.read(ownerOf(form));
    if (kept && boxOf(form)) boxOf(form).value = kept.text;
  }
  $(".error", panel).textContent = "";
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
  if (!panel.open) panel.firstElementChild.replaceChildren(); // It may quote what is now veiled.
  if (!stays) return;
  await show();
  ($(`[data-action="${form.dataset.action}"] [required]`, panel) ?? $("[required]", panel)).focus();
}

panel.addEventListener("input", ({ target }) => {
  if (target === boxOf(target.form)) draft.write(ownerOf(target.form), { text: target.value });
});
panel.addEventListener("reset", ({ target }) => draft.forget(ownerOf(target)));
