// With --watch: draw the page again when the rules change. The answers are in the tab's storage, so they stay.
const edition = document.querySelector("meta[name=edition]");

async function look() {
  try {
    const reply = await fetch(edition.dataset.address);
    if (reply.ok && (await reply.json()) !== edition.content) return location.reload();
  } catch {
    // The server may be starting again.
  }
  setTimeout(look, 500);
}

look();
