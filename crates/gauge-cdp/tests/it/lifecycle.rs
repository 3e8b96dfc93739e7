//! Starting, attaching to, losing and ending a browser.

use gauge_cdp::{Browser, ErrorKind};
use gauge_taxonomy::suite::ToolCall;
use serde_json::json;

use crate::harness::{PATIENCE, Rig, call, eventually, launch};

const PAGE: &str =
    "<script>tool('search'); tool('hangs', () => new Promise(() => fetch('begun')))</script>";

#[tokio::test]
async fn a_browser_that_is_not_there_is_named_with_the_fix() {
    let mut launch = launch();
    launch.program = Some(tempfile::tempdir().unwrap().path().join("no-browser"));
    let error = Browser::launch(&launch).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Launch);
    assert!(
        error.to_string().contains("no-browser") && error.to_string().contains("install Chrome"),
        "{error}"
    );
}

#[tokio::test]
async fn a_users_list_of_features_leaves_webmcp_on() {
    let mut launch = launch();
    launch
        .arguments
        .push("--enable-features=SomethingElse".to_owned());
    let site = crate::site::Site::new(&[("", PAGE)]).await;
    let browser = Browser::launch(&launch).await.unwrap();
    let page = browser
        .open(&site.url(""), &Default::default())
        .await
        .unwrap();
    assert_eq!(
        page.evaluate("'modelContext' in document").await.unwrap(),
        true
    );
}

/// As one whose debugging was switched on at chrome://inspect, which the headless shell lacks.
#[tokio::test]
async fn a_browser_with_no_discovery_is_attached_to() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let browser = crate::harness::browser().await;
    let real = url::Url::parse(browser.websocket_url()).unwrap();
    let front = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = front.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = front.accept().await {
            let mut request = Vec::with_capacity(4096);
            client.read_buf(&mut request).await.unwrap();
            let Some(rest) = request.strip_prefix(b"GET /devtools/browser ") else {
                client
                    .write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length:0\r\n\r\n")
                    .await
                    .unwrap();
                continue;
            };
            let mut server = tokio::net::TcpStream::connect(real.authority())
                .await
                .unwrap();
            server
                .write_all(&[format!("GET {} ", real.path()).as_bytes(), rest].concat())
                .await
                .unwrap();
            let _ = tokio::io::copy_bidirectional(&mut client, &mut server).await;
        }
    });
    let attached = Browser::attach(&address, PATIENCE).await.unwrap();
    assert_eq!(attached.stamp().build, browser.stamp().build);
}

#[tokio::test]
async fn an_attached_browser_is_stamped_and_left_running() {
    let rig = Rig::new(PAGE).await;
    let port = url::Url::parse(rig.browser.websocket_url())
        .unwrap()
        .port()
        .unwrap();
    let attached = Browser::attach(&format!("127.0.0.1:{port}"), PATIENCE)
        .await
        .unwrap();
    assert!(rig.browser.stamp().isolated && !attached.stamp().isolated);
    assert_eq!(attached.stamp().build, rig.browser.stamp().build);
    let mut page = attached
        .open(&rig.site.url(""), &rig.options)
        .await
        .unwrap();
    assert!(!page.settle(&[]).await.unwrap().capture().forced);
    attached.close();
    assert_eq!(
        call(&mut rig.page().await, "search").await.normalised(),
        "search"
    );
    let error = Browser::attach(&rig.site.url("?token=s3cret"), PATIENCE)
        .await
        .unwrap_err();
    assert!(
        error.kind() == ErrorKind::Launch && !error.to_string().contains("s3cret"),
        "{error}"
    );
}

#[cfg(target_os = "linux")]
mod processes {
    use std::io::{BufRead, BufReader};
    use std::path::PathBuf;
    use std::process::{Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group};

    use super::*;
    use crate::harness::browser;

    const ROLE: &str = "GAUGE_CDP_TEST_OWNS_A_BROWSER";

    fn profile_of(browser: &Browser) -> PathBuf {
        let command =
            std::fs::read_to_string(format!("/proc/{}/cmdline", browser.process_id().unwrap()))
                .unwrap();
        let (_, rest) = command.split_once("--user-data-dir=").unwrap();
        rest.split(['\0', ' ']).next().unwrap().into()
    }

    fn users_of(profile: &std::path::Path) -> usize {
        let commands = std::fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|process| std::fs::read_to_string(process.path().join("cmdline")).ok());
        commands
            .filter(|command| command.contains(profile.to_str().unwrap()))
            .count()
    }

    #[tokio::test]
    async fn closing_leaves_no_process_and_no_profile() {
        let rig = Rig::new(PAGE).await;
        let page = rig.page().await;
        let profile = profile_of(&rig.browser);
        assert!(profile.is_dir() && users_of(&profile) > 1);
        rig.browser.close();
        eventually("no process is left", || users_of(&profile) == 0).await;
        assert!(!profile.exists());
        assert_eq!(
            page.evaluate("1").await.unwrap_err().kind(),
            ErrorKind::Lost
        );
    }

    #[tokio::test]
    async fn a_browser_that_dies_during_a_call_is_not_the_pages_fault() {
        let rig = Rig::new(PAGE).await;
        let (mut page, call) = (rig.page().await, ToolCall::new("hangs", json!({})));
        let kill = async {
            eventually("the call has begun", || {
                !rig.site.requests("begun").is_empty()
            })
            .await;
            let group =
                Pid::from_raw(rig.browser.process_id().unwrap().try_into().unwrap()).unwrap();
            kill_process_group(group, Signal::KILL).unwrap();
        };
        let (execution, ()) = tokio::join!(page.invoke(&call, None), kill);
        assert_eq!(execution.unwrap_err().kind(), ErrorKind::Lost);
        assert!(!rig.browser.is_alive());
    }

    /// Runs itself in a second process, which owns the browser.
    #[tokio::test]
    async fn a_killed_owner_takes_its_browser_along_and_the_next_launch_clears_its_profile() {
        if std::env::var_os(ROLE).is_some() {
            let browser = browser().await;
            eprintln!("{}", profile_of(&browser).display());
            return drop(std::io::stdin().read_line(&mut String::new()));
        }
        let mut owner = Command::new(std::env::current_exe().unwrap())
            .args(["a_killed_owner_takes_its_browser_along", "--nocapture"])
            .env(ROLE, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let said = BufReader::new(owner.stderr.take().unwrap()).lines().next();
        let profile = PathBuf::from(said.unwrap().unwrap());
        let was_running = profile.is_dir() && users_of(&profile) > 0;
        owner.kill().unwrap();
        owner.wait().unwrap();
        assert!(was_running);
        eventually("no process is left", || users_of(&profile) == 0).await;
        browser().await;
        eventually("the profile is gone", || !profile.exists()).await;
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_browser_that_names_its_address_and_never_answers_is_given_up_on() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("frozen");
    let script = format!(
        "#!/bin/sh\necho 'DevTools listening on ws://{}/' >&2\nsleep 600",
        silent.local_addr().unwrap()
    );
    // A file that this process wrote could still be open in another test's child, and not run.
    let write = "printf %s \"$1\" > \"$0\" && chmod +x \"$0\"";
    let mut shell = std::process::Command::new("sh");
    assert!(
        shell
            .args(["-c", write])
            .arg(&program)
            .arg(script)
            .status()
            .unwrap()
            .success()
    );
    let mut launch = launch();
    (launch.program, launch.timeout) = (Some(program), std::time::Duration::from_secs(1));
    let launched = tokio::time::timeout(PATIENCE, Browser::launch(&launch)).await;
    assert_eq!(launched.unwrap().unwrap_err().kind(), ErrorKind::Launch);
}
