/* exported modalsAmong */

/**
 * The modals in view among the elements that have changed, and below them. One that only shows progress is left out.
 * @param {Element[]} touched
 * @param {Helpers} helpers
 * @returns {Seen[]}
 */
function modalsAmong(touched, { pathOf, labelOf }) {
  const DECLARED = "dialog[open], [aria-modal=true], [role=dialog], [role=alertdialog], :popover-open";
  const BUTTONS = "button, [role=button], input, select, a[href]";
  const PROGRESS = "progress, [role=progressbar], [aria-busy=true]";
  /** @param {Element} element */
  function coversThePage(element) {
    const { width, height } = element.getBoundingClientRect();
    return getComputedStyle(element).position === "fixed" && width * height >= (innerWidth * innerHeight) / 2;
  }
  /** @param {Element} element */
  const showsProgress = (element) =>
    element.matches(PROGRESS) || element.querySelector(PROGRESS) || /^\W*(loading|saving|processing|working|please wait)\b/i.test(element.textContent ?? "");

  const inner = touched.filter((element) => element !== document.body && element !== document.documentElement);
  const candidates = new Set(inner.flatMap((element) => [element, ...element.children, ...element.querySelectorAll(DECLARED)]));
  return [...candidates].slice(0, 2000).flatMap((element) => {
    const hasButtons = Boolean(element.querySelector(BUTTONS));
    const isModal = hasButtons ? element.matches(DECLARED) || coversThePage(element) : element.matches(":modal, [aria-modal=true], [role=alertdialog]");
    if (!isModal || !element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) || showsProgress(element)) return [];
    return [{ kind: "modal", key: pathOf(element), value: hasButtons ? "has buttons" : "", detail: labelOf(element), times: 1 }];
  });
}
