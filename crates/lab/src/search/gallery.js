const main = document.querySelector("main");
const cards = [...main.children];

// The map borrows the cards' pictures, so that the page holds each only once.
for (const link of document.querySelectorAll("td a")) {
  link.style.backgroundImage = `url("${document.querySelector(`${link.hash} img`).src}")`;
}

document.querySelector("select").addEventListener("change", ({ target }) => {
  const value = (card) =>
    Number([...card.querySelectorAll("dd")].find((dd) => dd.dataset.name === target.value)?.dataset.value) || 0;
  main.append(...[...cards].sort((a, b) => value(b) - value(a)));
});

for (const card of cards) {
  const [command, button] = [card.querySelector("input"), card.querySelector("button")];
  button.addEventListener("click", async () => {
    command.select();
    await navigator.clipboard.writeText(command.value);
    button.textContent = "Copied";
  });
}
