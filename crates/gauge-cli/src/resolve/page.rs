//! The page, or the manifest file that stands for it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gauge_cdp::{Server, SignIn};
use gauge_report::ManifestFile;
use gauge_sweep::{LivePage, Target};
use gauge_taxonomy::{Capture, Manifest, Subject, Suite};
use url::Url;

use crate::args::PageArgs;
use crate::failure::{At, Result};
use crate::{console, files};

pub(crate) struct Page {
    pub(crate) subject: Subject,
    pub(crate) is_signed_in: bool,
    pub(crate) source: Source,
}

pub(crate) enum Source {
    File(ManifestFile, Manifest),
    Live(Box<LivePage>, Option<Served>),
}

/// A server, which lasts as long as this does, and the folder behind it.
pub(crate) struct Served(pub(crate) Server, pub(crate) PathBuf);

pub(crate) fn read_manifest(
    path: &Path,
    variant: Option<&str>,
) -> Result<(ManifestFile, Manifest)> {
    let text = files::text(path)?;
    let manifest = match variant {
        Some(variant) => Manifest::from_json_variant(&text, variant),
        None => Manifest::from_json(&text),
    };
    Ok((
        ManifestFile::new(path.display().to_string(), text),
        manifest.at(path.display())?,
    ))
}

impl PageArgs {
    pub(crate) fn names_a_page(&self) -> bool {
        self.page.is_some() || self.url.is_some() || self.serve.is_some() || self.manifest.is_some()
    }

    pub(crate) async fn resolve(&self, suite: Option<&Suite>) -> Result<Page> {
        let mut page = match (&self.manifest, &self.variant) {
            (Some(path), variant) => Page::of_file(path, variant.as_deref())?,
            (None, Some(_)) => {
                return Err("--variant picks from a file; add --manifest FILE".into());
            }
            (None, None) => {
                let is_usable = |url: &&String| self.serve.is_none() || !url.contains("://");
                let in_suite = suite.and_then(|suite| suite.url.as_ref()).filter(is_usable);
                self.live(
                    self.page
                        .as_ref()
                        .or(self.url.as_ref())
                        .or(in_suite)
                        .map(String::as_str),
                )
                .await?
            }
        };
        let name = self.subject.clone().or_else(|| suite?.name.clone());
        page.subject.name = name.unwrap_or_else(|| page.subject.url.clone());
        Ok(page)
    }

    pub(crate) async fn live(&self, url: Option<&str>) -> Result<Page> {
        // First, as the value of an unquoted header may stand where the address does.
        let mut sign_in = self.sign_in()?;
        let mut subject = Subject::default();
        let (address, served) = match (&self.serve, url) {
            (Some(_), Some(url))
                if url
                    .split('?')
                    .next()
                    .is_some_and(|path| path.contains("://")) =>
            {
                return Err(
                    "with --serve, --url is a path inside that folder, such as index.html".into(),
                );
            }
            (Some(folder), path) => {
                let server = Server::folder(folder).await?;
                let path = path
                    .unwrap_or_default()
                    .trim_start_matches("./")
                    .trim_start_matches('/');
                subject.url = if path.is_empty() || path.starts_with(['?', '#']) {
                    format!("index.html{path}")
                } else {
                    path.to_owned()
                };
                subject.served_from = folder
                    .canonicalize()?
                    .file_name()
                    .map(|name| name.to_string_lossy().into_owned());
                (server.url(path), Some(Served(server, folder.clone())))
            }
            (None, Some(text)) => {
                let url = address(text)?;
                subject.url = without_credentials(url.clone());
                (url.into(), None)
            }
            (None, None) => {
                return Err(
                    "no page is named; give a URL, or --serve DIR, or --manifest FILE".into(),
                );
            }
        };
        sign_in.confine_to(&address);
        let has_token = console::with_secrets(|secrets| secrets.add_address(&address));
        let is_signed_in = has_token || !sign_in.is_empty();
        let mut options = self.browser.deadlines.options();
        options.sign_in = Arc::new(sign_in);
        let page = LivePage::new(self.browser.source()?, address, options);
        Ok(Page {
            subject,
            is_signed_in,
            source: Source::Live(Box::new(page), served),
        })
    }

    fn sign_in(&self) -> Result<SignIn> {
        let mut sign_in = SignIn::default();
        if let Some(path) = &self.storage_state {
            sign_in
                .add_storage_state(&files::text(path)?)
                .at(path.display())?;
        }
        for header in &self.header {
            sign_in.add_header(header).at("--header")?;
        }
        console::with_secrets(|secrets| {
            secrets.add_stored(&sign_in.stored());
            secrets.add_headers(sign_in.headers());
        });
        Ok(sign_in)
    }
}

/// An address as people type it: whole, a file, or a host with no scheme.
pub(crate) fn address(text: &str) -> Result<Url> {
    let host = text.split(['/', '?', '#']).next().unwrap_or_default();
    let path = Path::new(text);
    let whole = if text.contains("://") {
        text.to_owned()
    } else if path.is_dir() {
        return Err(format!("{text} is a folder; serve it with --serve {text}").into());
    } else if let Some(url) = path
        .canonicalize()
        .ok()
        .and_then(|path| Url::from_file_path(path).ok())
    {
        return Ok(url);
    } else if host.starts_with("localhost") || host.starts_with("127.") || host.starts_with("[::1]")
    {
        format!("http://{text}")
    } else if host.trim_matches('.').contains('.')
        && ![".html", ".htm", ".json"]
            .iter()
            .any(|ending| host.ends_with(ending))
    {
        format!("https://{text}")
    } else {
        return Err(format!("`{text}` is neither an address nor a file; write it whole, as in http://localhost:3000, or add --serve DIR").into());
    };
    let url = Url::parse(&whole).map_err(|error| {
        format!("the page's address is not valid ({error}); write it as in http://localhost:3000")
    })?;
    console::with_secrets(|secrets| secrets.add_address(url.as_str()));
    match url.scheme() {
        "http" | "https" | "file" => Ok(url),
        other => Err(format!("a page is opened by http, https or file, not by {other}").into()),
    }
}

/// Paths inside a served folder are of one origin.
pub(crate) fn are_of_different_origins(one: &str, other: &str) -> bool {
    let origin = |text| {
        address(text)
            .ok()
            .map(|url| url.origin().ascii_serialization())
    };
    origin(one) != origin(other)
}

fn without_credentials(mut url: Url) -> String {
    let _ = url.set_username("").and(url.set_password(None));
    url.into()
}

impl Page {
    fn of_file(path: &Path, variant: Option<&str>) -> Result<Self> {
        let (file, manifest) = read_manifest(path, variant)?;
        let mut subject = Subject::default();
        subject.url = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        subject
            .url
            .extend(variant.map(|variant| format!("#{variant}")));
        subject.manifest_digest = Some(manifest.digest());
        Ok(Self {
            subject,
            is_signed_in: false,
            source: Source::File(file, manifest),
        })
    }

    pub(crate) fn target(&self) -> Target {
        match &self.source {
            Source::File(_, manifest) => Target::manifest(manifest.clone()),
            Source::Live(page, _) => Target::live(page.as_ref().clone()),
        }
    }

    /// What the page shows, with what went wrong as it registered its tools.
    pub(crate) async fn capture(&self) -> Result<Capture> {
        match &self.source {
            Source::File(_, manifest) => Ok(Capture::of(manifest.clone())),
            Source::Live(page, _) => {
                let mut page = page.clone();
                page.options.diagnose = true;
                Ok(Arc::unwrap_or_clone(page.capture().await?))
            }
        }
    }

    /// Its tools, of which there must be some, and settled.
    pub(crate) async fn manifest(&self) -> Result<Manifest> {
        let capture = self.capture().await?;
        let linter = gauge_lint::Linter::default();
        match gauge_report::LintReport::of_page(&linter, "", &capture, str::to_owned).no_answer() {
            Some(why) => Err(why).at(&self.subject.url),
            None if capture.manifest.tools.is_empty() => {
                Err("the browser sees none of the page's tools; `lint` says why")
                    .at(&self.subject.url)
            }
            None => Ok(capture.manifest),
        }
    }

    /// The file behind a script's address, where the page is served from a folder.
    pub(crate) fn file_of(&self, address: &str) -> String {
        let Source::Live(_, Some(Served(server, folder))) = &self.source else {
            return address.to_owned();
        };
        let Some(rest) = address.strip_prefix(&server.url("")) else {
            return address.to_owned();
        };
        let path =
            percent_encoding::percent_decode_str(rest.split(['?', '#']).next().unwrap_or_default());
        let file = folder.join(path.decode_utf8_lossy().as_ref());
        let file = if file.is_dir() {
            file.join("index.html")
        } else {
            file
        };
        file.strip_prefix(".")
            .unwrap_or(&file)
            .display()
            .to_string()
    }
}
