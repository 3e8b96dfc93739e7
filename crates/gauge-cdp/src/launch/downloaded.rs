//! The browsers that Playwright and Puppeteer have downloaded.

use std::path::{Path, PathBuf};

const SHELL: [&str; 2] = ["chrome-headless-shell", "chrome-headless-shell.exe"];
const WHOLE: [&str; 3] = [
    "chrome",
    "chrome.exe",
    "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
];

/// Of each cache the newest headless shell, and then of each the newest whole browser.
pub(super) fn newest(variable: impl Fn(&str) -> Option<PathBuf>, headful: bool) -> Vec<PathBuf> {
    let under = |name, path: &str| Some(variable(name)?.join(path));
    // `0` means inside the project, from where nothing is run unasked.
    let playwright = [
        variable("PLAYWRIGHT_BROWSERS_PATH").filter(|folder| folder != Path::new("0")),
        under("XDG_CACHE_HOME", "ms-playwright"),
        under("HOME", ".cache/ms-playwright"),
        under("HOME", "Library/Caches/ms-playwright"),
        under("LOCALAPPDATA", "ms-playwright"),
    ];
    let puppeteer = [
        variable("PUPPETEER_CACHE_DIR"),
        under("HOME", ".cache/puppeteer"),
        under("USERPROFILE", ".cache/puppeteer"),
    ];
    // Such as `chromium-1260`, and `chrome/linux-161.0.8219.4`.
    let playwright = playwright.iter().flatten().map(children);
    let puppeteer = puppeteer.iter().flatten();
    let puppeteer = puppeteer.map(|cache| children(cache).iter().flat_map(children).collect());
    let caches = Vec::from_iter(playwright.chain(puppeteer));
    let kinds = [&SHELL[..], &WHOLE].into_iter().skip(headful.into());
    kinds
        .flat_map(|names| {
            caches
                .iter()
                .filter_map(|builds| newest_among(builds, names))
        })
        .collect()
}

fn newest_among(builds: &[PathBuf], names: &[&str]) -> Option<PathBuf> {
    let program = |build: &PathBuf| {
        let version = build.file_name()?.to_str()?.rsplit('-').next()?.split('.');
        let version: Vec<u32> = version.map_while(|part| part.parse().ok()).collect();
        let platforms = children(build);
        let mut places = platforms
            .iter()
            .flat_map(|platform| names.iter().map(|name| platform.join(name)));
        Some((version, places.find(|place| place.is_file())?))
    };
    Some(builds.iter().filter_map(program).max()?.1)
}

fn children(folder: &PathBuf) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Laid out as by playwright-core 1.66.1 and @puppeteer/browsers 2.13.2.
    #[test]
    fn the_newest_of_each_kind_is_found_on_each_system() {
        let wanted = [
            ".cache/ms-playwright/chromium_headless_shell-1260/chrome-headless-shell-linux64/chrome-headless-shell",
            ".cache/puppeteer/chrome-headless-shell/win64-161.0.8219.4/chrome-headless-shell-win64/chrome-headless-shell.exe",
            "Library/Caches/ms-playwright/chromium-1260/chrome-mac-arm64/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
            "Local/ms-playwright/chromium-1260/chrome-win64/chrome.exe",
            ".cache/puppeteer/chrome/linux-161.0.8219.40/chrome-linux64/chrome",
        ];
        let others = [
            ".cache/ms-playwright/chromium_headless_shell-999/chrome-headless-shell-linux64/chrome-headless-shell",
            ".cache/ms-playwright/chromium_headless_shell-1261/INSTALLATION_COMPLETE",
            ".cache/ms-playwright/firefox-1589/firefox/firefox",
            ".cache/puppeteer/chrome/linux-161.0.8219.5/chrome-linux64/chrome",
            ".cache/puppeteer/chromedriver/linux-162.0.1.1/chromedriver-linux64/chromedriver",
        ];
        let home = tempfile::tempdir().unwrap();
        let at = |path: &str| home.path().join(path);
        for file in wanted.into_iter().chain(others).map(at) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        let variable = |name: &str| match name {
            "HOME" => Some(at("")),
            "LOCALAPPDATA" => Some(at("Local")),
            _ => None,
        };
        assert_eq!(newest(variable, false), wanted.map(at));
        assert_eq!(newest(variable, true), wanted.map(at)[2..]);
    }
}
