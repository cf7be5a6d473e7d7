// Replaces a part of the page, and keeps what the player had typed, ticked, ordered or unfolded.

const isBox = (field) => ["checkbox", "radio"].includes(field.type);
const nameOf = (field) => (isBox(field) ? `${field.name} ${field.dataset.id ?? field.value}` : field.name);
const withIds = (part, selector) => [part, ...part.querySelectorAll("[id]")].filter((one) => one.matches(selector));

export function isChanged(field) {
  if (field.options) return [...field.options].some((option) => option.selected !== option.defaultSelected);
  return isBox(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

// `sent` is a form that has been saved, and so starts afresh.
export function redraw(old, fresh, sent) {
  const [unfolded, forms] = [withIds(old, "details[open]"), withIds(old, "form")];
  old.replaceWith(fresh);
  for (const { id } of unfolded) document.getElementById(id)?.setAttribute("open", "");
  for (const form of forms.filter((one) => one !== sent)) {
    const twins = [...(document.getElementById(form.id)?.elements ?? [])];
    for (const field of form.querySelectorAll("input, textarea, select")) {
      const twin = twins.find((one) => nameOf(one) === nameOf(field));
      if (!twin) continue;
      const row = twin.closest("ol > li");
      row?.parentElement.append(row);
      if (!isChanged(field)) continue;
      if (isBox(field)) twin.checked = field.checked;
      else twin.value = field.value;
      twin.closest("details").open ||= !isBox(field);
    }
  }
}
