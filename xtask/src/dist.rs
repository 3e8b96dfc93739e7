//! The release archive.

use crate::shell::{
    Result, binary, command, host, output, remove_folder, root, run, target_folder,
};

const SHELLS: [(&str, &str); 4] = [
    ("bash", "webmcp-gauge.bash"),
    ("zsh", "_webmcp-gauge"),
    ("fish", "webmcp-gauge.fish"),
    ("powershell", "_webmcp-gauge.ps1"),
];

pub(crate) fn archive() -> Result {
    crate::setup::compiler()?;
    let program = binary()?;
    let name = format!("webmcp-gauge-{}-{}", env!("CARGO_PKG_VERSION"), host()?);
    let archives = target_folder()?.join("archives");
    let folder = archives.join(&name);
    remove_folder(&folder)?;
    std::fs::create_dir_all(folder.join("completions"))?;
    for file in [
        program.clone(),
        root().join("README.md"),
        root().join("LICENSE"),
        root().join(".env.example"),
    ] {
        std::fs::copy(
            &file,
            folder.join(file.file_name().ok_or("a file has no name")?),
        )?;
    }
    for (shell, file) in SHELLS {
        std::fs::write(
            folder.join("completions").join(file),
            output(command(&program, "completions").arg(shell))?,
        )?;
    }
    run(command(&program, "man --out").arg(folder.join("man")))?;
    let archive = format!("{name}.tar.gz");
    run(command("tar", "-czf")
        .args([&archive, &name])
        .current_dir(&archives))?;
    println!("{}", archives.join(archive).display());
    Ok(())
}
