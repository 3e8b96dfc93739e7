//! The twin page and its suite, carried in the binary.

macro_rules! twin_file {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/",
                env!("TWIN_FOLDER"),
                "/",
                $name
            )),
        )
    };
}

pub(crate) const PAGE: [(&str, &str); 6] = [
    twin_file!("index.html"),
    twin_file!("page.js"),
    twin_file!("ledger.js"),
    twin_file!("flood.js"),
    twin_file!("widget.html"),
    twin_file!("manifests.json"),
];

pub(crate) const SUITE: &str = twin_file!("suite.json").1;
