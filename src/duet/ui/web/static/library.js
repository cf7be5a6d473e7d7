// The library: beginning, renaming, removing and restoring stories.

import { $, attempt, post } from "./net.js";

const form = $("#new");

function showGame() {
  for (const part of form.querySelectorAll("[data-game]")) {
    part.hidden = part.disabled = part.dataset.game !== form.elements.game.value;
  }
}

function upload(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

function confirmed(notices) {
  const dialog = $("#confirm");
  $("p", dialog).textContent = notices.join(" ");
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

async function begin() {
  const wanted = {};
  for (const [name, value] of new FormData(form)) {
    if (!(value instanceof File)) {
      if (value) wanted[name.split(":")[0]] = value;
    } else if (value.name) {
      const file = await upload(value);
      wanted[name] = form.elements[name].multiple ? [...(wanted[name] ?? []), file] : file;
    }
  }
  let reply = await post("new", wanted);
  while (reply.confirm) {
    if (!(await confirmed(reply.confirm))) return;
    reply = await post("new", { ...wanted, agreed: reply.confirm });
  }
  location.href = `story/${encodeURIComponent(reply.name)}/`;
  // A second click, while the story's page loads, must not begin another.
  await new Promise((resolve) => addEventListener("pagehide", resolve, { once: true }));
}

async function change(path, fields) {
  await post(path, Object.fromEntries(fields));
  location.reload();
}

document.addEventListener("submit", (event) => {
  const { target, submitter } = event;
  if (target.method === "dialog") return;
  if (target.id === "bind") {
    const none = !new FormData(target).has("story");
    $("#error").textContent = none ? "Tick the stories to bind." : "";
    if (none) event.preventDefault();
    return;
  }
  event.preventDefault();
  const path = submitter?.dataset.post ?? target.dataset.post;
  attempt(target, $("#error"), target === form ? begin : () => change(path, new FormData(target)));
});

form.addEventListener("change", showGame);
addEventListener("pageshow", () => {
  showGame();
  post("leave").catch(() => {});
});
