//! Writes the manual's pages on the lint rules into a folder.

fn main() -> std::io::Result<()> {
    let folder = std::path::PathBuf::from(std::env::args_os().nth(1).unwrap_or("rules".into()));
    std::fs::create_dir_all(&folder)?;
    for (name, page) in gauge_report::rule_pages() {
        std::fs::write(folder.join(name), page)?;
    }
    Ok(())
}
