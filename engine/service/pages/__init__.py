"""The pages. Each part is drawn here as HTML, and `page.js` only keeps the answers and puts the parts in place."""
