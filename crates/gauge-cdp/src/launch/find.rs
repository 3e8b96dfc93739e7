//! Looks for a browser where Linux, macOS and Windows put one.

use std::path::PathBuf;

use crate::error::{Error, ErrorKind};

pub(crate) const HOW_TO_GET_ONE: &str = "run `npx playwright@latest install chromium`, \
     or install Chrome, Chromium, Edge or Brave, version 151 or later";

/// First, because a trial costs half as much in them.
const SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];

const PROGRAMS: [&str; 11] = [
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "chrome",
    "google-chrome-beta",
    "google-chrome-unstable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "brave-browser",
    "brave",
];

const LINUX: [&str; 4] = [
    "/opt/google/chrome/chrome",
    "/opt/microsoft/msedge/msedge",
    "/opt/brave.com/brave/brave",
    "/snap/bin/chromium",
];
const MACOS: [&str; 5] = [
    "Google Chrome",
    "Chromium",
    "Google Chrome Canary",
    "Microsoft Edge",
    "Brave Browser",
];
const WINDOWS: [&str; 5] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Google\Chrome SxS\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
    r"BraveSoftware\Brave-Browser\Application\brave.exe",
];

/// Every browser found, the best first. A headless shell cannot show a window.
pub(crate) fn installed(headful: bool) -> Vec<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from);
    let names = SHELLS.iter().filter(|_| !headful).chain(&PROGRAMS);
    let on_path = names.flat_map(|name| which::which_all(name).into_iter().flatten());
    let applications = [
        Some("/Applications".into()),
        variable("HOME").map(|home| home.join("Applications")),
    ];
    let on_macos = applications.into_iter().flatten().flat_map(|folder| {
        MACOS.map(|name| folder.join(format!("{name}.app/Contents/MacOS/{name}")))
    });
    let on_windows = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"]
        .into_iter()
        .filter_map(variable)
        .flat_map(|folder| WINDOWS.map(|tail| folder.join(tail)));
    let mut seen = std::collections::HashSet::new();
    let places = on_path
        .chain(LINUX.map(PathBuf::from))
        .chain(on_macos)
        .chain(on_windows)
        .chain(variable("CHROME_PATH"))
        .chain(super::downloaded::newest(variable, headful));
    places
        .filter(|place| place.is_file() && seen.insert(place.canonicalize().ok()))
        .collect()
}

pub(crate) fn none_found() -> Error {
    Error::new(
        ErrorKind::Launch,
        format!("found no browser; {HOW_TO_GET_ONE}"),
    )
    .with_hint(gauge_taxonomy::Hint::NameBrowser)
}
