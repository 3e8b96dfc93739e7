//! Why a browser did not start, from what it wrote.

use std::collections::VecDeque;

use gauge_taxonomy::Hint;
use gauge_taxonomy::text::abbreviate;

const KEPT_LINES: usize = 6;
const NO_SANDBOX: [&str; 3] = [
    "No usable sandbox",
    "Failed to move to new namespace",
    "SUID sandbox helper",
];

#[derive(Default)]
pub(super) struct LastWords {
    lines: VecDeque<String>,
    /// Kept apart, since a long stack trace follows it.
    on_the_sandbox: Option<String>,
}

impl LastWords {
    pub(super) fn hear(&mut self, line: &str) {
        if let Some(start) = NO_SANDBOX.iter().find_map(|words| line.find(words)) {
            let sentence = line[start..].split_inclusive(['!', '.']).next();
            self.on_the_sandbox = self.on_the_sandbox.take().or(sentence.map(str::to_owned));
        }
        self.lines.push_back(abbreviate(line, 300));
        self.lines
            .drain(..self.lines.len().saturating_sub(KEPT_LINES));
    }

    /// `ending` is how the process ended.
    pub(super) fn explain(self, ending: String) -> (String, Option<Hint>) {
        if let Some(said) = self.on_the_sandbox {
            let cause = why_no_sandbox(|path| std::fs::read_to_string(path).ok());
            return (format!("{said}\n  {cause}"), Some(Hint::DisableSandbox));
        }
        let lacks_libraries = |line: &String| line.contains("error while loading shared libraries");
        let advice = self.lines.iter().any(lacks_libraries).then(|| {
            "On Debian and Ubuntu, `npx playwright@latest install-deps chromium` installs the libraries that it needs".to_owned()
        });
        let lines = Vec::from_iter([ending].into_iter().chain(self.lines).chain(advice));
        (lines.join("\n  "), None)
    }
}

/// A container comes first, as it shows its host's AppArmor setting too.
fn why_no_sandbox(read: impl Fn(&str) -> Option<String>) -> &'static str {
    let apparmor = read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns");
    if read("/.dockerenv").or(read("/run/.containerenv")).is_some() {
        "Its sandbox needs user namespaces, which a container's default seccomp profile forbids. \
         Start this container with a profile that allows them (`--security-opt seccomp=FILE`)"
    } else if apparmor.is_some_and(|setting| setting.trim() == "1") {
        "Its sandbox needs user namespaces, which AppArmor on Ubuntu 23.10 and later allows only to listed programs. \
         Install Google Chrome's .deb, which is listed, or run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`"
    } else {
        "Its sandbox needs user namespaces, which this system does not give this user. \
         Allow them (`sysctl user.max_user_namespaces` must be above 0), or on Debian install chromium-sandbox"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explained(lines: &[&str]) -> (String, Option<Hint>) {
        let mut words = LastWords::default();
        lines.iter().for_each(|line| words.hear(line));
        words.explain("it ended".to_owned())
    }

    #[test]
    fn a_stack_trace_does_not_bury_the_cause() {
        let fatal = "[1:1:FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox! If you are running on Ubuntu";
        let (text, hint) =
            explained(&[&[fatal][..], &["#0 0x55d0 base::debug::StackTrace"; 40]].concat());
        assert!(
            text.starts_with("No usable sandbox!\n  Its sandbox needs"),
            "{text}"
        );
        assert_eq!(hint, Some(Hint::DisableSandbox));
    }

    #[test]
    fn the_sandbox_is_not_blamed_for_a_missing_library() {
        let (text, hint) =
            explained(&["/sandbox/chrome: error while loading shared libraries: libnss3.so"]);
        assert!(
            text.contains("libnss3.so") && text.contains("install-deps"),
            "{text}"
        );
        assert_eq!(hint, None);
    }

    #[test]
    fn each_system_gets_its_own_fix() {
        let with = |files: &[&str], content: &str| {
            why_no_sandbox(|path| {
                files
                    .iter()
                    .any(|end| path.ends_with(end))
                    .then(|| content.to_owned())
            })
        };
        assert!(with(&["userns"], "1\n").contains("AppArmor"));
        assert!(with(&["userns", ".dockerenv"], "1\n").contains("seccomp"));
        assert!(with(&["userns"], "0\n").contains("max_user_namespaces"));
    }
}
