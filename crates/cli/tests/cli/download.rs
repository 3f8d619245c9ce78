//! Failed downloads, from a stand-in for the hub.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
};

use crate::support::{PROTEIN_G, Scratch};

/// Starts a server that announces files of ten bytes, and gives `answer` for their contents. Returns its address.
fn hub(answer: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request = String::from_iter(lines.take_while(|line| !line.is_empty()));
            let head = "200 OK\r\nconnection: close\r\ncontent-length: 10\r\netag: \"e\"\r\nx-repo-commit: c\r\n\r\n";
            write!(stream, "HTTP/1.1 {}", if request.starts_with("HEAD") { head } else { answer }).ok();
        }
    });
    address
}

#[test]
fn only_a_whole_download_is_cached() {
    for (answer, is_whole) in [
        ("200 OK\r\ncontent-length: 10\r\n\r\n0123456789", true),
        ("200 OK\r\ncontent-length: 10\r\n\r\n01234", false),
        ("200 OK\r\n\r\n01234", false),
        ("403 Forbidden\r\ncontent-length: 6\r\n\r\ndenied", false),
    ] {
        let (scratch, address) = (Scratch::new(), hub(answer));
        scratch.write("in.fasta", PROTEIN_G);
        for offline in ["0", "1"] {
            let mut command = scratch.command("predict in.fasta");
            command.env("BETATURN_CACHE", scratch.path("cache")).env("HF_HUB_CACHE", scratch.path("hub"));
            command.env("HF_ENDPOINT", &address).env("NO_PROXY", "127.0.0.1").env("HF_HUB_OFFLINE", offline);
            let output = command.output().unwrap();
            // Ten digits are no checkpoint, so a file that arrives is refused as one.
            let (status, words) = if is_whole { (1, "does not hold an ESM-2") } else { (4, "cannot download") };
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(status) && message.contains(words), "{answer}: {message}");
        }
    }
}
