// "/" goes to the search box; "j" and "k" go down and up a list.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea")) return;
  if (event.key === "/") {
    event.preventDefault();
    const box = document.querySelector("[type=search]");
    box?.focus();
    box?.select();
  } else if (event.key === "j" || event.key === "k") {
    const rows = [...document.querySelectorAll("a.row, .pdus summary")];
    rows[Math.max(rows.indexOf(document.activeElement) + (event.key === "j" ? 1 : -1), 0)]?.focus();
  }
});
