//! Fetches the embedded judge's model once, and checks it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderValue, RETRY_AFTER};
use sha2::{Digest, Sha256};
use url::Url;

use crate::{Error, ErrorKind, http};

pub(super) const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
const REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
const HUB: &str = "https://huggingface.co";
const RETRIES: u32 = 4;
const LONGEST_DELAY: Duration = Duration::from_secs(120);

pub(super) struct ModelFile {
    name: &'static str,
    bytes: u64,
    sha256: &'static str,
}

pub(super) const TOKENIZER: ModelFile = ModelFile {
    name: "tokenizer.json",
    bytes: 466_247,
    sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
};
pub(super) const WEIGHTS: ModelFile = ModelFile {
    name: "model.safetensors",
    bytes: 90_868_376,
    sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
};

/// The folder that holds, or is to hold, the embedded judge's two files.
#[derive(Debug, Clone)]
pub struct ModelFiles {
    folder: PathBuf,
    token: Option<HeaderValue>,
}

impl ModelFiles {
    /// The files in this folder.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            token: None,
        }
    }

    /// Fetches with a Hugging Face token, which lifts the hub's limit on shared addresses.
    /// It is sent to `https://huggingface.co` only, and never to a mirror.
    pub fn with_token<'a>(mut self, token: impl Into<Option<&'a str>>) -> Self {
        let header = |token: &str| HeaderValue::from_str(&format!("Bearer {}", token.trim())).ok();
        self.token = token.into().and_then(header);
        if let Some(token) = &mut self.token {
            token.set_sensitive(true);
        }
        self
    }

    /// The files in the user's cache folder.
    pub fn cached() -> Self {
        let native = etcetera::base_strategy::choose_native_strategy();
        let cache = native.map_or_else(
            |_| std::env::temp_dir(),
            |base| etcetera::BaseStrategy::cache_dir(&base),
        );
        Self::at(cache.join("webmcp-gauge").join("all-MiniLM-L6-v2"))
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// How many bytes [`ModelFiles::fetch`] would download.
    pub fn missing_bytes(&self) -> u64 {
        self.missing().iter().map(|file| file.bytes).sum()
    }

    fn missing(&self) -> Vec<ModelFile> {
        let is_there = |file: &ModelFile| {
            fs::metadata(self.folder.join(file.name)).is_ok_and(|data| data.len() == file.bytes)
        };
        [TOKENIZER, WEIGHTS]
            .into_iter()
            .filter(|file| !is_there(file))
            .collect()
    }

    /// Downloads what is missing from a Hugging Face hub, such as `https://huggingface.co`.
    /// `progress` is told the size of each piece that arrives.
    ///
    /// # Errors
    /// When the hub is out of reach, a checksum differs, or the folder cannot be written.
    pub async fn fetch(&self, hub: &str, mut progress: impl FnMut(u64)) -> Result<(), Error> {
        for file in self.missing() {
            self.download(hub, &file, &mut progress)
                .await
                .map_err(|why| {
                    let fix = format!(
                        "put {} and {} of {MODEL} in a folder",
                        TOKENIZER.name, WEIGHTS.name
                    );
                    Error::new(
                        ErrorKind::Model,
                        format!(
                            "cannot fetch {} for the embedded judge: {why}; {fix}",
                            file.name
                        ),
                    )
                    .with_hint(gauge_taxonomy::Hint::NameModelFolder)
                })?;
        }
        Ok(())
    }

    /// The client itself drops the token at a redirect to another host.
    fn request(&self, client: &reqwest::Client, url: &Url) -> reqwest::RequestBuilder {
        let request = client.get(url.clone());
        match &self.token {
            Some(token) if url.origin().ascii_serialization() == HUB => {
                request.header(AUTHORIZATION, token)
            }
            _ => request,
        }
    }

    /// Waits out a 429, which the hub gives to addresses that many share, as in CI.
    async fn get(&self, client: &reqwest::Client, url: Url) -> Result<reqwest::Response, String> {
        let mut retries = 0;
        loop {
            let sent = self.request(client, &url).send().await;
            let response = sent.map_err(http::describe)?;
            let asked = response.headers().get(RETRY_AFTER);
            let seconds = asked.and_then(|value| value.to_str().ok()?.parse().ok());
            let delay = Duration::from_secs(seconds.unwrap_or(1 << retries));
            if response.status() != 429 || retries == RETRIES || delay > LONGEST_DELAY {
                return Ok(response);
            }
            retries += 1;
            tokio::time::sleep(delay).await;
        }
    }

    async fn download(
        &self,
        hub: &str,
        file: &ModelFile,
        progress: &mut impl FnMut(u64),
    ) -> Result<(), String> {
        let url = |revision| {
            Url::parse(&format!(
                "{}/{MODEL}/resolve/{revision}/{}",
                hub.trim_end_matches('/'),
                file.name
            ))
            .map_err(|error| error.to_string())
        };
        let client = http::client(&url(REVISION)?)
            .connect_timeout(Duration::from_secs(20))
            .read_timeout(Duration::from_secs(120));
        let client = client.build().map_err(http::describe)?;
        let mut response = self.get(&client, url(REVISION)?).await?;
        if !response.status().is_success() && response.status() != 429 {
            // A mirror may hold only the main branch. The checksum pins the file either way.
            response = self.get(&client, url("main")?).await?;
        }
        if response.status() == 429 {
            return Err("the hub answered HTTP 429; set HF_TOKEN to lift its limit".to_owned());
        }
        if !response.status().is_success() {
            return Err(format!("the hub answered HTTP {}", response.status()));
        }
        let unwritable = |error| format!("cannot write to {}: {error}", self.folder.display());
        fs::create_dir_all(&self.folder).map_err(unwritable)?;
        let mut draft = tempfile::Builder::new();
        // Others may read the cache, as they could a file that is made in the usual way.
        let mut written = draft
            .suffix(".part")
            .make_in(&self.folder, |path| File::create_new(path))
            .map_err(unwritable)?;
        let (mut hash, mut length) = (Sha256::new(), 0);
        while let Some(chunk) = response
            .chunk()
            .await
            .map_err(http::describe)?
            .filter(|_| length <= file.bytes)
        {
            written.write_all(&chunk).map_err(unwritable)?;
            hash.update(&chunk);
            length += chunk.len() as u64;
            progress(chunk.len() as u64);
        }
        if hex(&hash.finalize()) != file.sha256 {
            return Err("what arrived does not have the expected checksum".to_owned());
        }
        crate::persist(written, &self.folder.join(file.name)).map_err(unwritable)
    }

    pub(super) fn read(&self, file: &ModelFile) -> Result<Vec<u8>, Error> {
        let path = self.folder.join(file.name);
        let failed = |why: String| {
            Error::new(
                ErrorKind::Model,
                format!(
                    "{}: {why}; it should be that file of {MODEL}",
                    path.display()
                ),
            )
        };
        let bytes = fs::read(&path).map_err(|error| failed(error.to_string()))?;
        if hex(&Sha256::digest(&bytes)) != file.sha256 {
            return Err(failed(
                "the checksum differs, so delete it and fetch it again".to_owned(),
            ));
        }
        Ok(bytes)
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The requests are built, and never sent.
    #[test]
    fn the_token_is_for_the_hub_alone() {
        let files = ModelFiles::at("models").with_token("hf_secret");
        let client = http::client(&Url::parse("http://localhost").unwrap());
        let client = client.build().unwrap();
        for (url, has_token) in [
            ("https://huggingface.co/a/b", true),
            ("http://huggingface.co/a/b", false),
            ("https://huggingface.co.mirror.example/a/b", false),
        ] {
            let request = files.request(&client, &Url::parse(url).unwrap());
            let request = request.build().unwrap();
            assert_eq!(request.headers().contains_key(AUTHORIZATION), has_token);
        }
        assert!(!format!("{files:?}").contains("hf_secret"));
    }
}
