//! The binary at a real pseudo-terminal, with a person's keys.

use std::{
    fs::File,
    io::{Read, Write},
    process::{Child, ExitStatus},
    thread,
};

use pinchbot_fakes::{TEST_TIMEOUT, Watched};
use rustix::{
    fs::{Mode, OFlags, open},
    pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt},
    termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize},
};
use tokio::{task::yield_now, time::timeout};

use super::Bot;

pub struct Terminal {
    child: Child,
    keyboard: File,
    /// All that the command has written, and whether its output has ended.
    screen: Watched<(Vec<u8>, bool)>,
    /// How many bytes of the text earlier calls of `expect` have passed.
    seen: usize,
}

impl Bot {
    pub fn at_terminal(&self, arguments: &[&str]) -> Terminal {
        let ours = File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
        rustix::io::fcntl_setfd(&ours, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&ours).and_then(|()| unlockpt(&ours)).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let theirs = open(ptsname(&ours, Vec::new()).unwrap(), flags, Mode::empty()).unwrap();
        tcsetwinsize(&theirs, Winsize { ws_row: 50, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let end = || theirs.try_clone().unwrap();
        let mut command = self.command(arguments);
        let child = command.env("TERM", "xterm").stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();

        let screen = Watched::<(Vec<u8>, bool)>::default();
        let mut output = ours.try_clone().unwrap();
        let shown = screen.clone();
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                shown.change(|(all, _)| all.extend(&bytes[..count]));
            }
            shown.change(|(_, has_ended)| *has_ended = true);
        });
        Terminal { child, keyboard: ours, screen, seen: 0 }
    }
}

impl Terminal {
    pub const UP: &str = "\x1b[A";
    pub const DOWN: &str = "\x1b[B";

    /// The output with its escape sequences.
    pub fn raw(&self) -> String {
        self.screen.read(|(bytes, _)| String::from_utf8_lossy(bytes).into_owned())
    }

    pub fn text(&self) -> String {
        self.screen.read(|(bytes, _)| plain(bytes))
    }

    /// Waits for `text` after what was last waited for, and returns the rest of what is shown.
    pub async fn expect(&mut self, text: &str) -> String {
        let waiting = self.screen.until(text, |(bytes, has_ended)| {
            let all = plain(bytes);
            let rest = all.get(self.seen..).and_then(|new| new.split_once(text)).map(|(_, rest)| rest.to_owned());
            (rest.is_some() || *has_ended).then_some((all.len(), rest))
        });
        let (length, rest) = waiting.await;
        let rest = rest.unwrap_or_else(|| panic!("it ended without showing {text:?}"));
        self.seen = length - rest.len();
        rest
    }

    /// Types `keys` and Enter, once the question is being asked.
    pub async fn answer(&mut self, question: &str, keys: &str) {
        self.expect(question).await;
        // A prompt for a secret drops what was typed too early. Every prompt turns the echo off once it listens.
        let is_echoing = || tcgetattr(&self.keyboard).unwrap().local_modes.contains(LocalModes::ECHO);
        let listening = async {
            while is_echoing() {
                yield_now().await;
            }
        };
        timeout(TEST_TIMEOUT, listening).await.expect("the prompt listens");
        self.type_line(keys);
        // The line that sums up an answer repeats its question.
        if !question.starts_with("Paste") {
            self.expect(" · ").await;
        }
    }

    pub fn type_line(&mut self, keys: &str) {
        self.keyboard.write_all(format!("{keys}\r").as_bytes()).unwrap();
    }

    pub async fn wait_for_exit(&mut self) -> ExitStatus {
        self.screen.until("the command to end", |(_, has_ended)| has_ended.then_some(())).await;
        self.child.wait().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
        if thread::panicking() {
            eprintln!("--- the terminal ---\n{}", self.text());
        }
    }
}

fn plain(bytes: &[u8]) -> String {
    console::strip_ansi_codes(&String::from_utf8_lossy(bytes)).replace('\r', "")
}
