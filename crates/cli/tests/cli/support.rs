//! Running the command in a scratch folder.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

pub const PROTEIN_G: &str = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE";
pub const CRAMBIN: &str = "TTCCPSIVARSNFNVCRLPGTSEAICATYTGCIIIPGATCPGDYAN";
pub const HAIRPIN: &str = "crates/structure/tests/hairpin.pdb";

/// A folder to run in, removed afterwards.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command with `arguments` split at spaces. Paths in `fixtures` and `crates` are the repository's.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_betaturn"));
        for word in arguments.split_whitespace() {
            command.arg(if word.starts_with("fixtures/") || word.starts_with("crates/") {
                repository().join(word)
            } else {
                word.into()
            });
        }
        command.current_dir(self.0.path()).env("BETATURN_CACHE", env!("CARGO_TARGET_TMPDIR"));
        command
    }

    /// What a run that must succeed prints.
    pub fn run(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(status.success(), "`{arguments}` failed: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// The JSON lines that a run prints.
    pub fn lines(&self, arguments: &str) -> Vec<Value> {
        self.run(arguments).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The names in the folder, hidden ones too.
    pub fn names(&self) -> Vec<String> {
        let names = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        std::collections::BTreeSet::from_iter(names).into_iter().collect()
    }

    /// What another program prints in the folder, or `None` if it is not installed.
    pub fn outside(&self, line: &str) -> Option<String> {
        let mut words = line.split(' ');
        let Ok(output) = Command::new(words.next()?).args(words).current_dir(self.0.path()).output() else {
            eprintln!("skipped: cannot run `{line}`");
            return None;
        };
        assert!(output.status.success(), "`{line}` failed: {}", String::from_utf8_lossy(&output.stderr));
        Some(String::from_utf8(output.stdout).unwrap())
    }

    /// The message of a run that must end with `status`.
    pub fn fail(&self, arguments: &str, status: i32) -> String {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "`{arguments}`: {message}");
        message
    }
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The numbers in a JSON array.
pub fn floats(array: &Value) -> Vec<f64> {
    array.as_array().unwrap().iter().map(|value| value.as_f64().unwrap()).collect()
}
