// The links that a selector names: each match is a link, holds one or lies inside one.
// Gives null for a selector that is not valid.
(selector) => {
  let matches;
  try {
    matches = [...document.querySelectorAll(selector)];
  } catch {
    return null;
  }
  return matches.flatMap((match) => {
    const link = match.matches("[href]") ? match : (match.querySelector("a[href]") ?? match.closest("a[href]"));
    const href = link?.getAttribute("href");
    if (!href || !URL.canParse(href, document.baseURI)) return [];
    const name = match.querySelector("h1, h2, h3, h4, h5, h6") ?? match;
    const text = (name.innerText ?? name.textContent).trim().split("\n")[0];
    return [{ url: new URL(href, document.baseURI).href, text }];
  });
}
