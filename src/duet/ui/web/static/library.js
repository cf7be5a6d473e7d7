// The library: beginning, finding, binding and keeping stories, and the settings.

import { $, attempt, confirmed, download, get, linkTo, post } from "./net.js";
import { choose } from "./partner.js";
import { redraw, isChanged } from "./redraw.js";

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
  // A scenario's file, a premise and a ready story take each other's place.
  const where = $(".shelf:not([hidden])", form);
  const [own, premise] = where.querySelectorAll(".own input");
  if (form.elements.scenario.value) for (const one of where.querySelectorAll(":checked")) one.checked = false;
  else if (!$(":checked", where)) $("input", where).checked = true;
  premise.required = own.checked;
  const title = own.checked ? "A story of your own" : $(".tile:has(:checked) strong", where)?.textContent;
  $("#chosen").textContent = title ?? form.elements.scenario.files[0].name;
}

function picked({ target }) {
  if (target.name === "premise") $("[type=radio]", target.closest(".own")).checked = true;
  if (target.closest(".tiles")) form.elements.scenario.value = "";
  showChoices();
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
  if (reply.choose) {
    if (!(await choose())) return;
    showPartner().catch(() => {});
    reply = await post("new", wanted);
  }
  while (reply.confirm) {
    if (!(await confirmed("Before you begin", reply.text))) return;
    reply = await post("new", { ...wanted, agreed: reply.confirm });
  }
  location.href = linkTo(reply);
  // A second click, while the story's page loads, must not begin another.
  await new Promise((resolve) => addEventListener("pagehide", resolve, { once: true }));
}

async function find() {
  const text = search.value.trim();
  const found = text ? new Set(await post("search", { text })) : null;
  // One request at a time, however fast the player types.
  return text === search.value.trim() ? found : find();
}

function filter(found) {
  for (const story of document.querySelectorAll(".stories > li")) {
    // A story that is ticked for a book stays in sight, since it will be in the book.
    story.hidden = Boolean(found && !found.has(story.dataset.key) && !$("[name=story]:checked", story));
    if (found && !story.hidden) story.closest("#earlier, #removed")?.setAttribute("open", "");
  }
  $("#nothing").hidden = !found || found.size > 0;
}

// Only the lists are drawn again, so the new story's form and the search stay.
async function refresh(sent) {
  const [html, found] = await Promise.all([get("./"), find()]);
  const fresh = new DOMParser().parseFromString(html, "text/html");
  for (const id of ["#shelves", "#find"]) $(id).hidden = $(id, fresh).hidden;
  for (const id of ["#lists", "#characters", "#settings"]) redraw($(id), $(id, fresh), sent);
  for (const list of form.querySelectorAll("[name=hero_from], [name=own]")) {
    const story = (value) => value.split("/").pop();
    const chosen = story(list.value);
    list.replaceChildren(...$(`[name=${list.name}]`, fresh).children);
    list.value = [...list.options].find(({ value }) => story(value) === chosen)?.value ?? "";
  }
  filter(found);
}

async function change(source, { post: path = source.dataset.post, ask, then } = {}) {
  if (ask && !(await confirmed(ask, then))) return;
  const story = source.closest("[data-story]")?.dataset.story;
  // What was not changed here may have been changed in another tab.
  const stands = (field) => "onlyChanges" in source.dataset && field.type !== "hidden" && !isChanged(field);
  const isSent = ([name]) => !stands(source.elements.namedItem(name));
  const { notice } = await post(path, Object.fromEntries([...new FormData(source)].filter(isSent)));
  const [place, part] = [scrollY, source.closest("#characters, #settings")?.id];
  await refresh(source);
  $("#notices").innerHTML = notice ?? "";
  if (part === "settings") $("#settings [role=status]").textContent = "Saved.";
  const same = [...document.querySelectorAll("[data-story]")].find((one) => one.dataset.story === story);
  $(same || part ? "summary" : "h2", same ?? $(`#${part ?? "shelves"}`)).focus({ preventScroll: true });
  if (notice) $("#notices").scrollIntoView({ block: "nearest" });
  else scrollTo(0, place);
}

async function bind(source) {
  const fields = new FormData(source);
  if (!fields.has("story")) throw new Error("Tick the stories to bind.");
  await download("book", fields);
}

function move(button) {
  const story = button.closest("li");
  const shown = [...story.parentElement.children].filter((one) => !one.hidden);
  if (button.dataset.move === "earlier") shown[shown.indexOf(story) - 1]?.before(story);
  else shown[shown.indexOf(story) + 1]?.after(story);
  button.focus();
}

document.addEventListener("submit", (event) => {
  const { target, submitter } = event;
  if (target.method === "dialog") return;
  event.preventDefault();
  const work = target === form ? begin : target.id === "bind" ? bind : change;
  attempt(target, error, () => work(target, submitter?.dataset));
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.move) move(target);
  if ("choose" in target.dataset) attempt(target, error, () => choose().then(showPartner));
});

form.addEventListener("click", ({ target }) => {
  if (!target.matches(".file button")) return;
  const input = $("input", target.parentElement);
  input.value = "";
  input.focus();
  showChoices();
});
form.addEventListener("input", picked);
form.elements.model.addEventListener("input", () => showPartner().catch(() => {}));
search.addEventListener("input", () => attempt(search, error, () => find().then(filter)));
addEventListener("pageshow", async ({ persisted }) => {
  showChoices();
  await Promise.allSettled([post("leave"), showPartner(), persisted && refresh()]);
});
