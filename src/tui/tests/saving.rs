//! Copying and saving.

use std::path::Path;

use super::{Headless, demo, from_json};
use crate::tui::model::Effect;

impl Headless {
    fn save_as(&mut self, path: &Path) -> &mut Self {
        self.press("w").send(&crossterm::event::Event::Paste(path.display().to_string()));
        self.press("Enter")
    }
}

#[test]
fn what_is_on_screen_is_saved_in_the_format_of_the_name() {
    let (folder, mut explorer) = (tempfile::tempdir().unwrap(), demo("worked-example -c H", 200, 36));
    assert_eq!(explorer.press("L").effects(), [Effect::Copy("t1\nt3\nt6\n".into())]);
    let cases = [
        ("1", "a.ids", "t1\nt3\nt6\n"),
        ("1", "a.txt", "calls H"),
        ("1", "a.CSV", "position,test"),
        ("1", "a.json", "\"reasons\""),
        ("1", "a.sh", "whytest -d demo:worked-example -c H\n"),
        ("2", "b.dot", "digraph"),
        ("3", "c.svg", "Live APFD"),
        ("4", "d.md", "`t1` is selected because it calls `H`"),
        ("5", "e.csv", "name,apfd"),
        ("6", "f.txt", "[Matrix]"),
    ];
    for (tab, name, part) in cases {
        explorer.press(tab).save_as(&folder.path().join(name)).shows("Saved");
        assert!(std::fs::read_to_string(folder.path().join(name)).unwrap().contains(part), "{name}");
    }
}

#[test]
fn another_format_is_refused_and_no_file_is_replaced() {
    let (folder, mut explorer) = (tempfile::tempdir().unwrap(), demo("worked-example", 200, 36));
    for name in ["fig.png", "fig.dot", "fig"] {
        explorer
            .save_as(&folder.path().join(name))
            .shows("Nothing is saved. This view saves as .svg .txt .md");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    let path = folder.path().join("a.txt");
    std::fs::write(&path, "mine").unwrap();
    explorer.save_as(&path).shows("exists and was left as it is");
    assert_eq!(std::fs::read_to_string(path).unwrap(), "mine");
}

#[test]
fn names_in_a_picture_stay_text() {
    let picture =
        from_json(r#"{"version": 1, "tests": [{"id": "<script>&", "trace": "f"}]}"#, 80, 24).picture();
    let mut reader = quick_xml::Reader::from_str(&picture);
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Eof => break,
            quick_xml::events::Event::Start(tag) => assert!(["svg", "text"].contains(&tag.name().as_ref())),
            _ => {}
        }
    }
    assert!(picture.contains("&lt;script&gt;&amp;"));
}

#[test]
fn names_in_the_command_line_are_single_words() {
    let json = r#"{"version": 1, "tests": [{"id": "-it's $(a) b", "trace": "f&g"}, {"id": "\n"}]}"#;
    let words = shlex::split(&from_json(json, 80, 24).press("Space 4 P").command_line()).unwrap();
    assert_eq!(words[2..], ["-c", "f&g", "--pin=-it's $(a) b", "--view", "why", "--test=-it's $(a) b"]);
    assert!(from_json(json, 80, 24).press("4 Down").command_line().ends_with(r"--test ''$'\x0a'''"));
}
