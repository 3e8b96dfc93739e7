//! The static server.

use std::fs;

use gauge_cdp::{ErrorKind, Server};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

/// Sends the path as it is written; a client library would tidy it first.
async fn get(server: &Server, path: &str) -> String {
    let port = url::Url::parse(&server.url("")).unwrap().port().unwrap();
    let mut stream = tokio::net::TcpStream::connect(("127.0.0.1", port))
        .await
        .unwrap();
    let request = format!("GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    answer
}

#[tokio::test]
async fn a_folder_is_served_without_its_dotfiles_or_anything_outside() {
    let outer = tempfile::tempdir().unwrap();
    let root = outer.path().join("site");
    for (path, content) in [
        ("outside.txt", "private"),
        ("site/.env", "private"),
        ("site/.git/config", "private"),
        ("site/docs/index.html", "the docs"),
        ("site/my app.js", "the script"),
    ] {
        let file = outer.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }
    #[cfg(unix)]
    for (link, target) in [
        ("out.txt", "../outside.txt"),
        ("env.txt", ".env"),
        ("up", ".."),
    ] {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    let server = Server::folder(&root).await.unwrap();
    assert!(get(&server, "/docs/").await.ends_with("the docs"));
    assert!(
        get(&server, "/docs?a=1")
            .await
            .contains("location: /docs/?a=1")
    );
    let script = get(&server, "/my%20app.js").await;
    assert!(
        script.contains("text/javascript") && script.ends_with("the script"),
        "{script}"
    );
    let absolute = format!("/{}", outer.path().join("outside.txt").display());
    for path in [
        "/.env",
        "/%2eenv",
        "/.git/config",
        "/../outside.txt",
        "/docs/%2e%2e%2f%2e%2e%2foutside.txt",
        "/..%5coutside.txt",
        "/out.txt",
        "/env.txt",
        "/up/outside.txt",
        "/missing",
        "/docs/index.html/",
        "/a%00b",
        &absolute,
    ] {
        let answer = get(&server, path).await;
        assert!(
            answer.starts_with("HTTP/1.1 40") && !answer.contains("private"),
            "{path}: {answer}"
        );
    }
    assert_eq!(
        Server::folder(&root.join("my app.js"))
            .await
            .unwrap_err()
            .kind(),
        ErrorKind::Invalid
    );
}

#[tokio::test]
async fn files_in_memory_are_served_on_loopback() {
    let server = Server::memory([("index.html", "home")]).await.unwrap();
    assert!(
        server.url("./a?b").starts_with("http://127.0.0.1:")
            && server.url("./a?b").ends_with("/a?b")
    );
    assert!(get(&server, "/?variant=x").await.ends_with("home"));
    assert!(get(&server, "/other").await.starts_with("HTTP/1.1 404"));
}
