//! Pages of the site that a check could not see whole.

use gauge_taxonomy::Hint;

use crate::check::Remark;
use crate::rule::{Check, Example};
use crate::{RuleInfo, Severity};

pub(super) const RULES: &[&RuleInfo] = &[&NOT_MEASURED, &THROWS_AT_LOAD];

static NOT_MEASURED: RuleInfo = RuleInfo {
    id: "page/not-measured",
    severity: Severity::NotMeasured,
    summary: "A linked page did not load whole, or lay past the limit on pages.",
    evidence: "It may hold a tool that is broken.",
    fix: "have the page load whole, so that its tools can be seen",
    check: Check::Site(
        |check| {
            let mut remarks = Vec::new();
            for left_out in &check.site.left_out {
                let url = &left_out.url;
                if let Some(failure) = &left_out.failure {
                    remarks.push(
                        Remark::new(format!("`{url}` was not checked: {}", check.cause(failure)))
                            .on_page(url),
                    );
                } else if left_out.over_limit {
                    let message = left_out.to_string().trim_end_matches('.').to_owned();
                    remarks.push(
                        Remark::new(message)
                            .on_page(url)
                            .with_fix(check.advice(Hint::RaiseMaxPages)),
                    );
                }
            }
            remarks
        },
        Some(Example {
            bad: r#"
reader("get_hours", {}, () => "9 to 5");
document.body.innerHTML += '<a href="/fails">Shop</a>';"#,
            good: r#"
reader("get_hours", {}, () => "9 to 5");
document.body.innerHTML += '<a href="/shop">Shop</a>';"#,
        }),
    ),
};

static THROWS_AT_LOAD: RuleInfo = RuleInfo {
    id: "page/throws-at-load",
    severity: Severity::Warning,
    summary: "A page that uses WebMCP throws as it loads. If it then has no tools, it is an error.",
    evidence: "The rest of that script does not run, and may hold registrations.",
    fix: "correct the code that throws, which stops the rest of its script",
    check: Check::Site(
        |check| {
            let mut remarks = Vec::new();
            for page in check.site.pages.iter().filter(|page| page.throws_at_load) {
                let Some(error) = &page.capture.uncaught else {
                    continue;
                };
                let remark = |loss: &str| {
                    Remark::new(format!(
                        "`{}` throws as it loads, {loss}: {error}",
                        page.url
                    ))
                    .on_page(&page.url)
                };
                remarks.push(if page.capture.manifest.tools.is_empty() {
                    remark("and has no tools").at_level(Severity::Error)
                } else {
                    remark("which may have cost it tools")
                });
            }
            remarks
        },
        Some(Example {
            bad: r#"
reader("get_hours", {}, () => "9 to 5");
document.querySelector("header").hidden = true;
reader("get_address", {}, () => "1 Quay Street");"#,
            good: r#"
reader("get_hours", {}, () => "9 to 5");
document.querySelector("header")?.toggleAttribute("hidden");
reader("get_address", {}, () => "1 Quay Street");"#,
        }),
    ),
};
