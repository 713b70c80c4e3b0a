const table = document.querySelector("#students");
const rows = [...table.tBodies[0].rows];
const collator = new Intl.Collator(undefined, { numeric: true });
const searched = new Map(rows.map((row) => [row, fold([...row.cells].map((cell) => cell.textContent).join(" "))]));

function fold(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

document.querySelector("#search").addEventListener("input", (event) => {
  const words = fold(event.target.value).split(/\s+/);
  for (const row of rows) row.hidden = !words.every((word) => searched.get(row).includes(word));
  document.querySelector("#shown").textContent = rows.filter((row) => !row.hidden).length;
});

for (const button of table.querySelectorAll("th button")) {
  const heading = button.parentElement;
  button.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const text = (row) => row.cells[heading.cellIndex].textContent;
    // A student with no score comes last in either direction.
    const byNumber = (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) || 0;
    const byText = (a, b) => sign * collator.compare(a, b);
    const compare = heading.classList.contains("number") ? byNumber : byText;
    table.tBodies[0].append(...rows.toSorted((a, b) => compare(text(a), text(b))));
  });
}
