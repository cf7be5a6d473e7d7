// The library: beginning, finding, renaming, removing, restoring and recovering stories.

import { $, attempt, confirmed, get, linkTo, post } from "./net.js";

const form = $("#new");
const error = $("#error");
const search = $("#find input");

function showChoices() {
  for (const part of form.querySelectorAll("[data-game]")) {
    part.hidden = part.disabled = part.dataset.game !== form.elements.game.value;
  }
  for (const file of form.querySelectorAll(".file")) {
    const input = $("input", file);
    const chosen = [...input.files].find(({ size }) => size > input.dataset.limit);
    if (chosen) {
      error.textContent = `${chosen.name} is larger than ${input.dataset.limit / 2 ** 20} MB, the most that Duet reads. Choose another file.`;
      input.value = "";
    }
    $("button", file).hidden = !input.value;
  }
}

async function showPartner() {
  const { value } = form.elements.model;
  const { text } = await post("partner", { text: value });
  if (value === form.elements.model.value) $("#partner").textContent = text;
}

function upload(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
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
    if (!(await confirmed("Before you begin", reply.text))) return;
    reply = await post("new", { ...wanted, agreed: reply.confirm });
  }
  location.href = linkTo(reply);
  // A second click, while the story's page loads, must not begin another.
  await new Promise((resolve) => addEventListener("pagehide", resolve, { once: true }));
}

function filter() {
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = plain(search.value).split(/\s+/).filter(Boolean);
  for (const story of document.querySelectorAll(".stories > li")) {
    const about = [...story.querySelectorAll(".story > :not(.go)")].map((part) => part.textContent);
    story.hidden = !words.every((word) => plain(about.join(" ")).includes(word));
    if (words.length && !story.hidden) story.closest("details")?.setAttribute("open", "");
  }
  $("#nothing").hidden = !words.length || Boolean($(".stories > li:not([hidden])"));
}

// Only one part is drawn again, so the form, the search and the place on the page all stay.
async function refresh(part = "#lists") {
  const fresh = new DOMParser().parseFromString(await get("./"), "text/html");
  for (const open of document.querySelectorAll("details[id][open]")) {
    $(`#${open.id}`, fresh)?.setAttribute("open", "");
  }
  for (const id of ["#shelves", "#find"]) $(id).hidden = $(id, fresh).hidden;
  $(part).replaceWith($(part, fresh));
  for (const list of form.querySelectorAll("[name=hero_from], [name=own]")) {
    const chosen = list.value;
    list.replaceChildren(...$(`[name=${list.name}]`, fresh).children);
    list.value = [...list.options].some(({ value }) => value === chosen) ? chosen : "";
  }
  filter();
}

async function change(path, source) {
  const story = source.closest("[data-story]")?.dataset.story;
  const { notice } = await post(path, Object.fromEntries(new FormData(source)));
  const [place, character] = [scrollY, source.closest("#characters")];
  await refresh(character ? "#characters" : "#lists");
  $("#notices").innerHTML = notice ?? "";
  const same = [...document.querySelectorAll("[data-story]")].find((one) => one.dataset.story === story);
  $(same || character ? "summary" : "h2", same ?? $(character ? "#characters" : "#shelves")).focus({ preventScroll: true });
  if (notice) $("#notices").scrollIntoView({ block: "nearest" });
  else scrollTo(0, place);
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
  attempt(target, error, target === form ? begin : () => change(path, target));
});

form.addEventListener("click", ({ target }) => {
  if (!target.matches(".file button")) return;
  const input = $("input", target.parentElement);
  input.value = "";
  input.focus();
  showChoices();
});
form.addEventListener("change", showChoices);
form.elements.model.addEventListener("input", () => showPartner().catch(() => {}));
search.addEventListener("input", filter);
addEventListener("pageshow", async ({ persisted }) => {
  showChoices();
  await Promise.allSettled([post("leave"), showPartner(), persisted && refresh()]);
});
