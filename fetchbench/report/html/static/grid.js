// Filters, paging, arrow keys and a dialog for the grid. The report reads without any of them.
"use strict";

const FIRST_ROWS = 30;
const MORE_ROWS = 200;
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

document.documentElement.classList.add("scripted");

addEventListener("DOMContentLoaded", () => {
  const filters = document.querySelector(".filters");
  if (!filters) return;
  filters.hidden = false;
  filters.addEventListener("submit", (event) => event.preventDefault());
  for (const grid of document.querySelectorAll(".grid")) {
    page(grid, filters);
    grid.addEventListener("keydown", move);
    grid.addEventListener("focusin", (event) => makeTabStop(grid, event.target));
    grid.addEventListener("click", (event) => {
      if (event.target.hash && show(event.target.hash)) event.preventDefault();
    });
  }
  const dialog = document.querySelector("dialog");
  dialog.setAttribute("closedby", "any");
  addEventListener("hashchange", () => show(location.hash));
  show(location.hash);
});

function page(grid, filters) {
  const rows = [...grid.tBodies[0].rows];
  const paging = grid.closest("details").querySelector(".paging");
  const [more, status] = paging.children;
  let limit = FIRST_ROWS;

  function update() {
    const only = filters.elements.only.value;
    const words = filters.elements.words.value.toLowerCase().split(/\s+/);
    const matching = rows.filter((row) => {
      const text = row.cells[0].textContent.toLowerCase();
      return (!only || row.classList.contains(only)) && words.every((word) => text.includes(word));
    });
    const shown = new Set(matching.slice(0, limit));
    for (const row of rows) row.hidden = !shown.has(row);
    more.hidden = shown.size === matching.length;
    status.textContent = `Showing ${shown.size} of ${matching.length.toLocaleString("en")}`;
    if (matching.length) makeTabStop(grid, matching[0].querySelector("a"));
    return matching;
  }

  filters.addEventListener("input", () => {
    limit = FIRST_ROWS;
    update();
  });
  more.addEventListener("click", () => {
    limit += MORE_ROWS;
    update()[limit - MORE_ROWS].querySelector("a").focus();
  });
  for (const square of grid.querySelectorAll("a")) square.tabIndex = -1;
  update();
  paging.hidden = false;
  grid.classList.add("paged");
}

// A grid is one stop for the Tab key, however many squares it has.
function makeTabStop(grid, square) {
  grid.querySelector('a[tabindex="0"]')?.setAttribute("tabindex", "-1");
  square.tabIndex = 0;
}

function move(event) {
  const step = STEPS[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const cell = event.target.closest("td");
  const rows = [...cell.closest("tbody").rows].filter((row) => !row.hidden);
  let [down, across] = [rows.indexOf(cell.parentElement), cell.cellIndex];
  let next;
  do {
    next = rows[(down += step[0])]?.cells[(across += step[1])];
  } while (next && !next.querySelector("a"));
  next?.querySelector("a").focus();
}

// "#search-12-3" is the fourth provider's reply, in the noscript "search-12".
function show(hash) {
  const [, reply, question] = hash.match(/^#(([a-z]+-\d+)-\d+)$/) ?? [];
  const stored = question && document.getElementById(question);
  if (!stored) return false;
  const dialog = document.querySelector("dialog");
  dialog.lastElementChild.innerHTML = stored.textContent; // escaped when the report was written
  dialog.showModal();
  dialog.scrollTop = 0;
  const chosen = document.getElementById(reply);
  if (chosen) {
    chosen.parentElement.prepend(chosen);
    chosen.classList.add("chosen");
    chosen.tabIndex = -1;
    chosen.focus({ preventScroll: true });
  }
  return true;
}
