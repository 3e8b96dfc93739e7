/* exported surroundings, routesOfButtons, staysInDocument, follow, usesWebMcp */

const BUTTONS = ":is(nav, header, aside, [role=navigation]) button, [role=link], [role=tab], [role=menuitem], [routerlink]";
/** Links whose markup says that they do more than lead somewhere. */
const ACTS = "[rel~=nofollow i], [role=button i], [data-method], [data-turbo-method], [data-confirm], [data-turbo-confirm], [hx-delete], [hx-post], [onclick*=confirm]";

/**
 * The matches in the document and in its open shadow roots.
 * @param {string} selector
 * @param {Document | ShadowRoot} root
 * @returns {Element[]}
 */
function everywhere(selector, root = document) {
  const inner = [...root.querySelectorAll("*")].flatMap((host) => (host.shadowRoot instanceof ShadowRoot ? everywhere(selector, host.shadowRoot) : []));
  return [...root.querySelectorAll(selector), ...inner];
}

/**
 * Each of its names, on a line of its own.
 * @param {Element} element
 */
function labelOf(element) {
  const inner = [...element.querySelectorAll("img[alt], [aria-label]")];
  const names = [element, ...inner].flatMap((any) => ["aria-label", "title", "alt"].map((name) => any.getAttribute(name)));
  const text = element instanceof HTMLElement ? element.innerText || element.textContent : element.textContent;
  return [text, ...names].map((name) => name?.replace(/\s+/g, " ").trim().slice(0, 200)).filter(Boolean).join("\n");
}

/**
 * A fragment that names no element is a route.
 * @param {Element} link
 */
function addressOf(link) {
  const url = URL.parse(link.getAttribute("href") ?? "", document.baseURI);
  if (!url) return "";
  const name = url.hash.slice(1);
  const isHere = url.pathname === location.pathname && url.search === location.search;
  const isAnchor = !isHere || name === "top" || document.getElementById(name) || document.getElementsByName(name).length;
  if (!name || (isAnchor && !/^[/!]/.test(name))) url.hash = "";
  return url.href;
}

function buttons() {
  return everywhere(BUTTONS).filter((button) => !button.closest("a[href], form") && !button.matches(":disabled")).slice(0, 30);
}

/** The page's links, the labels of its navigation's buttons, and the values that it shows. */
function surroundings() {
  const anchors = everywhere("a[href]:not([download]), area[href]").slice(0, 2000);
  /** @type {{key: string, context: string, value: string, field: boolean, personal: boolean}[]} */
  const values = [];
  const seen = new Map();
  /**
   * @param {string} key
   * @param {string} context
   * @param {string | null | undefined} value
   */
  const note = (key, context, value, field = false, personal = false) => {
    const earlier = seen.get(`${key} ${context}`) ?? new Set();
    value = value?.trim();
    if (!value || value.length > 80 || earlier.size >= 3 || earlier.has(value) || values.length >= 400) return;
    seen.set(`${key} ${context}`, earlier.add(value));
    values.push({ key, context, value, field, personal });
  };
  /** @param {Element} element */
  const around = (element) => [element, element.parentElement].map((any) => `${any?.className ?? ""} ${any?.id ?? ""}`).join(" ").slice(0, 120);

  for (const field of everywhere("select, input:not([type=password], [type=hidden], [type=checkbox], [type=file], [type=submit])")) {
    const key = field.getAttribute("name") || field.id;
    const list = field instanceof HTMLInputElement ? field.list : field;
    for (const option of list?.querySelectorAll("option") ?? []) if (!option.disabled) note(key, "", option.value, true);
    if (field instanceof HTMLInputElement) note(key, "", field.value, true, true);
    note(key, "", /\be\.g\.,? *([^,)]+)/.exec(field.getAttribute("placeholder") ?? "")?.[1], true);
  }
  for (const link of anchors) {
    const url = URL.parse(addressOf(link));
    if (url?.origin !== location.origin) continue;
    const route = URL.parse(url.hash.replace(/^#!?/, "") || url.href, url) ?? url;
    const [last, parent] = route.pathname.split("/").filter(Boolean).reverse();
    if (parent && !last.includes(".") && !last.includes("%")) note("id", parent, last);
    for (const [key, value] of route.searchParams) note(key, route.pathname, value);
  }
  // A form's fields hide its own properties of the same name.
  for (const element of everywhere("body :not(form)").slice(0, 5000)) {
    for (const { name, value } of element.attributes) {
      if (/^data-(?!v-|test|react|astro|svelte|discover)/.test(name)) note(name.slice(5), around(element), value);
    }
    if (element.matches("h1, h2, h3, h4, [class*=name], [class*=title]")) note("name", around(element), element.textContent, false, true);
  }
  const links = anchors.map((link) => ({ url: addressOf(link), text: labelOf(link), acts: link.matches(ACTS) }));
  return { links, buttons: buttons().map(labelOf), values };
}

/**
 * Clicks the buttons with these labels, and gives where each would have gone. The page stays at its address.
 * @param {string[]} labels
 */
async function routesOfButtons(labels) {
  /** @type {{url: string, text: string, acts: boolean}[]} */
  const links = [];
  let text = "";
  navigation.addEventListener("navigate", (event) => {
    links.push({ url: event.destination.url, text, acts: Boolean(event.formData) });
    event.preventDefault();
  });
  for (text of labels) {
    const button = buttons().find((any) => labelOf(any) === text);
    if (button instanceof HTMLElement) button.click();
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
  return links;
}

/** @param {string} url */
function linkTo(url) {
  const links = everywhere("a[href]:not([download])").filter((link) => addressOf(link) === url);
  return links.find((link) => !link.matches(ACTS));
}

/**
 * Clicks the link to an address, and says whether that led to a route of this document. No other document is loaded.
 * @param {string} url
 */
async function staysInDocument(url) {
  const link = linkTo(url);
  if (!(link instanceof HTMLElement)) return false;
  let stays = false;
  navigation.addEventListener("navigate", (event) => {
    stays = event.destination.sameDocument && new URL(event.destination.url).pathname === new URL(url).pathname;
    if (!stays) event.preventDefault();
  });
  link.removeAttribute("target");
  link.click();
  // A router may ask its server only after it has changed the address.
  await new Promise((resolve) => setTimeout(resolve, 150));
  return stays;
}

/**
 * Goes to an address as a visitor would, so that an app keeps its state: by its link, if there is one.
 * @param {string} url
 * @param {boolean} mayLoad Whether the server may be asked for that address where the page has no link to it.
 */
async function follow(url, mayLoad) {
  if (location.href === url) return;
  const link = linkTo(url);
  if (link instanceof HTMLElement) {
    link.removeAttribute("target");
    link.click();
  } else if (!mayLoad || await fetch(url, { headers: { accept: "text/html" } }).then((answer) => answer.status === 404, () => false)) {
    history.pushState(null, "", url);
    dispatchEvent(new PopStateEvent("popstate"));
  } else {
    location.assign(url);
  }
}

/** Whether a script of the page's own origin names WebMCP. */
async function usesWebMcp() {
  const loaded = performance.getEntriesByType("resource").map((entry) => entry.name);
  const own = loaded.filter((url) => url.startsWith(`${location.origin}/`) && /\.[cm]?[jt]sx?(\?|$)/.test(url)).slice(0, 100);
  const texts = await Promise.all(own.map((url) => fetch(url).then((answer) => answer.text(), () => "")));
  return [...texts, ...[...document.scripts].map((script) => script.text)].some((text) => text.includes("modelContext"));
}
