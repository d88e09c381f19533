// Filters, counts and hover, over entries from eeqa.web.pages.entry. Users' text gets here already escaped.

const $ = (id) => document.getElementById(id);
const FACETS = ["outcome", "status", "type"];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

class Viewer {
  // `onFilter` gets the entries that pass whenever the filters change, and calls `draw` on some of them.
  constructor(onFilter) {
    this.onFilter = onFilter;
    $("filters").oninput = () => this.filter();
    $("reset").onclick = () => this.load(this.entries);
    for (const name of ["mouseover", "focusin"]) $("documents").addEventListener(name, (e) => this.light(e.target));
    for (const name of ["mouseleave", "focusout"]) $("documents").addEventListener(name, () => this.light(null));
  }

  load(entries) {
    this.entries = entries;
    this.events = entries.flatMap((entry) => entry.events);
    this.choices = FACETS.map((facet) => this.offer(facet));
    $("scores").hidden = this.events.every((event) => event.score === null);
    $("score").value = 0;
    this.filter();
  }

  // A checkbox for each value that occurs, the most frequent first.
  offer(facet) {
    const groups = new Map();
    for (const event of this.events) {
      if (event[facet] === null) continue;
      if (!groups.has(event[facet])) groups.set(event[facet], { value: event[facet], hue: event.hue, total: 0 });
      groups.get(event[facet]).total++;
    }
    const choices = [...groups.values()].sort((a, b) => b.total - a.total);
    $(facet).hidden = choices.length === 0;
    $(facet).lastChild.replaceChildren();
    for (const choice of choices) {
      choice.box = element("input", { type: "checkbox", value: choice.value });
      choice.count = element("span", { className: "count" });
      choice.label = element("label", {}, choice.box, element("span", {}, choice.value), choice.count);
      if (facet === "type") choice.label.style.setProperty("--hue", choice.hue);
      $(facet).lastChild.append(choice.label);
    }
    return choices;
  }

  filter() {
    const least = $("score").valueAsNumber;
    const ticked = this.choices.map((choices) => new Set(choices.filter((c) => c.box.checked).map((c) => c.value)));
    const counts = FACETS.map(() => new Map());
    let shown = 0;
    for (const event of this.events) {
      const fits = FACETS.map((facet, n) => ticked[n].size === 0 || ticked[n].has(event[facet]));
      const misfits = fits.filter((fit) => !fit).length + (event.score !== null && event.score < least);
      event.shown = misfits === 0;
      shown += event.shown;
      // A value's count obeys every filter but its own, so it says what ticking it would give.
      FACETS.forEach((facet, n) => {
        if (misfits === (fits[n] ? 0 : 1)) counts[n].set(event[facet], (counts[n].get(event[facet]) ?? 0) + 1);
      });
    }
    this.choices.forEach((choices, n) => {
      for (const { value, count, label } of choices) {
        const found = counts[n].get(value) ?? 0;
        count.textContent = found.toLocaleString("en");
        label.style.setProperty("--share", `${(100 * found) / choices[0].total}%`);
      }
    });

    const filtered = least > 0 || ticked.some((values) => values.size > 0);
    const passing = filtered ? this.entries.filter((entry) => entry.events.some((e) => e.shown)) : this.entries;
    const part = filtered ? `${shown.toLocaleString("en")} of ` : "";
    const where = this.entries.length === 1 ? "" : ` in ${counted(passing.length, "document")}`;
    $("summary").textContent = part + counted(this.events.length, "event") + where;
    $("least").textContent = least.toFixed(2);
    $("reset").hidden = !filtered;
    this.onFilter(passing);
  }

  draw(entries) {
    $("documents").innerHTML = entries.map((entry) => entry.html).join("");
    entries.forEach(({ events }, n) => {
      for (const part of $("documents").children[n].querySelectorAll("[data-event]")) {
        if (events[part.dataset.event].shown) continue;
        part.className = "eeqa-off";
        part.removeAttribute("title");
      }
    });
    if (entries.length === 0) $("documents").append(element("p", { className: "empty" }, "Nothing to show."));
  }

  // Pick out one event: its card, its trigger, and its arguments with their roles.
  light(target) {
    const part = target?.closest("[data-event]:not(.eeqa-off)");
    for (const lit of this.lit ?? []) lit.classList.remove("eeqa-lit", "eeqa-focus");
    this.lit = [];
    if (!part) return;
    const parts = part.closest(".eeqa-document").querySelectorAll(`[data-event="${part.dataset.event}"]`);
    for (const each of parts) {
      const row = each.closest(".eeqa-row");
      each.classList.add("eeqa-lit");
      row.classList.add("eeqa-focus");
      this.lit.push(each, row);
    }
  }
}
