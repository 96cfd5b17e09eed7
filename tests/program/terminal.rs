//! What snapshots cannot show: taking the terminal over, and giving it back.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use vt100::{MouseProtocolMode, Parser, Screen};

use crate::{PROGRAM, folder_with};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

struct Terminal {
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: Parser,
    written: Vec<u8>,
    child: Box<dyn Child + Send + Sync>,
}

impl Terminal {
    /// Runs a shell script in which `$W` is the program.
    fn run(folder: &Path, script: &str) -> Self {
        let pair = native_pty_system().openpty(PtySize { rows: 24, cols: 80, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new("sh");
        command.args(["-c", script]);
        command.cwd(folder);
        command.env("W", PROGRAM);
        command.env("TERM", "xterm-256color");
        for name in ["NO_COLOR", "VISUAL", "WHYTEST_CHARSET"] {
            command.env_remove(name);
        }
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                _ = sender.send(chunk[..length].to_vec());
            }
        });
        let keyboard = pair.master.take_writer().unwrap();
        Self {
            master: pair.master,
            keyboard,
            output,
            parser: Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0),
            written: Vec::new(),
            child,
        }
    }

    #[track_caller]
    fn until(&mut self, holds: impl Fn(&Screen) -> bool) -> &mut Self {
        while !holds(self.parser.screen()) {
            let Ok(chunk) = self.output.recv_timeout(PATIENCE) else {
                panic!("the screen stays at:\n{}", self.parser.screen().contents())
            };
            self.parser.process(&chunk);
            self.written.extend(chunk);
        }
        self
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        self.until(|screen| screen.contents().contains(text))
    }

    fn send(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn assert_restored(&mut self) -> &mut Self {
        let screen = self.parser.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), MouseProtocolMode::None);
        self
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}

const THEN_REPORT: &str =
    r#"code=$?; [ "$(stty -g)" = "$modes" ] && echo "same modes, code $code"; read line"#;

fn explorer(command: &str) -> Terminal {
    Terminal::run(Path::new("."), &format!("modes=$(stty -g); {command}; {THEN_REPORT}"))
}

#[test]
fn quitting_restores_the_terminal() {
    for key in ["q", "\x03"] {
        let mut terminal = explorer("$W demo worked-example");
        terminal.shows("q quit").send(" ").shows("3 of 6 tests");
        assert_ne!(terminal.parser.screen().mouse_protocol_mode(), MouseProtocolMode::None);
        terminal.send(key).shows("same modes, code 0").assert_restored();
    }
}

#[test]
fn keys_that_are_typed_ahead_reach_the_page_that_they_are_meant_for() {
    explorer("$W demo worked-example").shows("q quit").send("/H\x1b5Gk\r").shows("strategy timed");
}

#[test]
fn a_signal_to_end_restores_the_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let script =
        format!(r#"modes=$(stty -g); sh -c 'echo $$ > pid; exec $W demo worked-example'; {THEN_REPORT}"#);
    let mut terminal = Terminal::run(folder.path(), &script);
    terminal.shows("q quit");
    std::process::Command::new("sh")
        .args(["-c", "kill $(cat pid)"])
        .current_dir(folder.path())
        .status()
        .unwrap();
    terminal.shows("same modes").assert_restored();
}

#[test]
fn playing_goes_on_by_itself_and_a_resize_redraws() {
    let mut terminal = explorer("$W demo worked-example -c H");
    terminal.shows("q quit").send("3p").shows("step 3 of 3");
    terminal.parser.screen_mut().set_size(36.try_into().unwrap(), 120.try_into().unwrap());
    terminal.master.resize(PtySize { rows: 36, cols: 120, ..PtySize::default() }).unwrap();
    terminal.until(|screen| screen.rows(0, 120).last().is_some_and(|row| row.contains("q quit")));
}

#[test]
fn ctrl_z_suspends_and_fg_redraws_also_after_bg() {
    let mut terminal = explorer("set -m; $W demo worked-example; echo suspended; read line; bg; sleep 1; fg");
    terminal.shows("q quit").send("\x1a").shows("suspended").assert_restored();
    terminal.send("\n").shows("[Path]").send("3").shows("step 0 of 6").send("q").shows("same modes, code 0");
}

#[test]
fn the_editor_gets_the_line_and_the_keyboard() {
    let folder = folder_with(
        r#"{"version": 1, "methods": [{"id": "f", "file": "a b.py", "lines": [2, 3]}], "tests": []}"#,
    );
    std::fs::write(folder.path().join("a b.py"), "").unwrap();
    std::fs::write(folder.path().join("edit"), r#"echo "$1 $2 ${3##*/}"; read typed; echo "$typed" > typed"#)
        .unwrap();
    let mut terminal = Terminal::run(folder.path(), "EDITOR='sh edit --wait' $W data.json");
    terminal.shows("q quit").send("e").shows("--wait +2 a b.py").assert_restored();
    terminal.send("quiet\n").shows("[Path]");
    assert_eq!(std::fs::read_to_string(folder.path().join("typed")).unwrap(), "quiet\n");
}

#[test]
fn no_color_and_no_mouse_are_heeded_and_y_copies() {
    let mut terminal = explorer("NO_COLOR=1 $W demo worked-example --no-mouse");
    terminal.shows("q quit").send("y").shows("Copied B");
    let (written, screen) = (String::from_utf8_lossy(&terminal.written), terminal.parser.screen());
    assert!(written.contains("\x1b]52;c;Qg==") && !written.contains("38;5"));
    assert!(
        (0..24).any(|row| screen.cell(row, 1).is_some_and(|cell| cell.contents() == "▶" && cell.inverse()))
    );
    assert_eq!(screen.mouse_protocol_mode(), MouseProtocolMode::None);
}

#[test]
fn a_save_is_seen_whether_it_writes_in_place_or_renames() {
    let dataset = |tests: &str| format!(r#"{{"version": 1, "tests": [{tests}]}}"#);
    let folder = folder_with(&dataset(r#"{"id": "a", "trace": "F"}"#));
    let (path, draft) = (folder.path().join("data.json"), folder.path().join("draft"));
    let mut terminal = Terminal::run(folder.path(), "$W data.json -c F");
    terminal.shows("1 of 1 test");
    std::fs::write(&path, "{").unwrap();
    terminal.shows("last good");
    std::fs::write(&draft, dataset(r#"{"id": "b", "trace": "G"}, {"id": "a", "trace": "F"}"#)).unwrap();
    std::fs::rename(draft, path).unwrap();
    terminal.shows("1 of 2 tests");
}

#[test]
fn the_saved_command_line_reproduces_the_screen() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = Terminal::run(folder.path(), "$W demo worked-example");
    first
        .shows("q quit")
        .send(" +SR4")
        .shows("Why t")
        .send(":3\r")
        .shows("3rd of")
        .send("P")
        .shows("you pinned");
    first.send("wit.sh\r").shows("Saved");
    let above_footer = |screen: &Screen| {
        screen.rows(0, 80).take(23).map(|row| row.trim_end().to_owned()).collect::<Vec<_>>()
    };
    let expected = above_footer(first.parser.screen());
    Terminal::run(folder.path(), r#"whytest() { $W "$@"; }; . ./it.sh"#)
        .until(|screen| above_footer(screen) == expected);
}

#[test]
fn a_saved_source_file_shows_its_edit_and_r_starts_the_recorded_command() {
    let folder = folder_with(
        r#"{"version": 1, "tests": [{"id": "t.py::t", "inherits": ["import m.py"]}], "setups": [{"id": "import m.py"}],
            "recording": {"command": ["sh", "check.sh"]}, "files": [{"id": "m.py", "source": "X = 1\n"}]}"#,
    );
    std::fs::write(folder.path().join("m.py"), "X = 1\n").unwrap();
    std::fs::write(folder.path().join("check.sh"), "echo out of order; exit 3").unwrap();
    let mut terminal = Terminal::run(folder.path(), "$W data.json");
    terminal.shows("q quit").shows("No code has changed");
    std::fs::write(folder.path().join("m.py"), "X = 2\n").unwrap();
    terminal.shows("+ X = 2").send("r").shows("The run ended with an error").shows("out of order");
}

#[test]
fn a_dumb_terminal_gets_no_escape_sequence() {
    let folder = folder_with(r#"{"version": 1, "tests": [{"id": "t"}]}"#);
    let script = "export TERM=dumb CI=true; $W demo; $W select -d demo:checkout; $W import data.json -o out; $W --help; $W --no; echo finished";
    let mut terminal = Terminal::run(folder.path(), script);
    terminal.shows("finished");
    assert!(!terminal.written.contains(&0x1b), "{}", String::from_utf8_lossy(&terminal.written));
}
