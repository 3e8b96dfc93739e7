/* exported refusedForm */

/**
 * What a form says that still holds one of `values`, and has an invalid field or an alert. Null if there is none.
 * @param {Element[]} forms
 * @param {{ values: string[], alerts: "anywhere" | "inside" | "none" }} question
 * @returns {string | null}
 */
function refusedForm(forms, { values, alerts }) {
  /** @param {Element | null | undefined} element */
  const textOf = (element) => element?.textContent?.replace(/\s+/g, " ").trim() ?? "";
  /** @param {Element} field */
  const holdsOurs = (field) => "value" in field && values.includes(String(field.value));
  for (const form of forms) {
    if (![...Element.prototype.querySelectorAll.call(form, "input, textarea, select")].some(holdsOurs)) continue;
    const scope = alerts === "anywhere" ? document.documentElement : form;
    const shown = [...Element.prototype.querySelectorAll.call(scope, "[role=alert]:not([class*=success])")];
    const alert = shown.find((element) => textOf(element) && element.checkVisibility());
    const invalid = Element.prototype.querySelector.call(form, "[aria-invalid=true]");
    if (invalid) {
      const ids = `${invalid.getAttribute("aria-errormessage") ?? ""} ${invalid.getAttribute("aria-describedby") ?? ""}`;
      const said = ids.split(" ").map((id) => textOf(document.getElementById(id))).filter(Boolean).join(" ");
      return `${invalid.getAttribute("name") ?? ""}: ${said || textOf(alert) || textOf(invalid.parentElement)}`.slice(0, 300);
    }
    if (alert && alerts !== "none") return textOf(alert).slice(0, 300);
  }
  return null;
}
