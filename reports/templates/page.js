const byId = (id) => document.getElementById(id);
const rows = [...document.querySelectorAll("tr[data-claim]")];

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const verdict = byId("verdict").value;
  for (const row of rows) {
    const text = `${row.textContent} ${row.dataset.words}`.toLowerCase();
    const fits = !verdict || row.dataset.verdict.split(" ").includes(verdict);
    row.hidden = byId(row.dataset.claim).hidden = !(fits && words.every((word) => text.includes(word)));
  }
  byId("shown").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function reveal(hash) {
  const claim = byId(hash.slice(1));
  if (!claim?.matches(".claim")) return;
  claim.hidden = false;
  claim.open = true;
  claim.scrollIntoView();
}

// Paper cannot be clicked, so every claim that did not hold is printed open.
let opened = [];
addEventListener("beforeprint", () => {
  opened = [...document.querySelectorAll(".claim:not([open], [data-verdict=held], [data-verdict=proved])")];
  for (const claim of opened) claim.open = true;
});
addEventListener("afterprint", () => opened.forEach((claim) => (claim.open = false)));
addEventListener("click", (event) => reveal(event.target.closest("a")?.getAttribute("href") ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
byId("filters").addEventListener("input", filter);
byId("filters").hidden = false;
filter();
reveal(location.hash);
