//! Keys, and the tables that bind them to commands. Those feed the footer, the palette, the help and `docs/keys.md`.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::model::Model;

pub(super) struct Key {
    /// As `key_name` gives them, with spaces between.
    pub names: &'static str,
    /// A key and a word for the footer, or nothing.
    pub hint: &'static str,
    pub help: &'static str,
}

impl Key {
    pub fn first_name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.names.split(' ').any(|own| own == name)
    }
}

/// What a key does to a `T`.
pub(super) struct Command<T> {
    key: Key,
    run: fn(&mut T, &mut Model),
}

pub(super) const fn on<T>(
    names: &'static str,
    hint: &'static str,
    help: &'static str,
    run: fn(&mut T, &mut Model),
) -> Command<T> {
    Command { key: Key { names, hint, help }, run }
}

/// Commands under a title.
pub(super) struct Group<T: 'static>(pub &'static str, pub &'static [Command<T>]);

/// The keys of a group, whatever they act on.
#[derive(Default)]
pub(super) struct Keys {
    pub title: &'static str,
    pub list: Vec<&'static Key>,
}

impl<T> Group<T> {
    pub fn keys(&self) -> Keys {
        Keys { title: self.0, list: self.1.iter().map(|command| &command.key).collect() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.1.iter().any(|command| command.key.has_name(name))
    }

    /// Runs the key's command, and tells whether it has one.
    pub fn press(&self, name: &str, target: &mut T, model: &mut Model) -> bool {
        let command = self.1.iter().find(|command| command.key.has_name(name));
        command.inspect(|command| (command.run)(target, model)).is_some()
    }
}

/// Keys that are not characters.
const NAMED_KEYS: [(KeyCode, &str); 15] = [
    (KeyCode::Char(' '), "Space"),
    (KeyCode::Enter, "Enter"),
    (KeyCode::Esc, "Esc"),
    (KeyCode::Backspace, "Backspace"),
    (KeyCode::Tab, "Tab"),
    (KeyCode::BackTab, "Shift-Tab"),
    (KeyCode::Up, "Up"),
    (KeyCode::Down, "Down"),
    (KeyCode::Left, "Left"),
    (KeyCode::Right, "Right"),
    (KeyCode::PageUp, "PageUp"),
    (KeyCode::PageDown, "PageDown"),
    (KeyCode::Home, "Home"),
    (KeyCode::End, "End"),
    (KeyCode::F(1), "F1"),
];

/// The key with this name. Any other word stands for its letters.
pub(super) fn events_of(word: &str) -> Vec<KeyEvent> {
    let held =
        |letter: char| KeyEvent::new(KeyCode::Char(letter.to_ascii_lowercase()), KeyModifiers::CONTROL);
    match (NAMED_KEYS.iter().find(|named| named.1 == word), word.strip_prefix("Ctrl-")) {
        (Some((code, _)), _) => vec![(*code).into()],
        (None, Some(letter)) => letter.chars().map(held).collect(),
        (None, None) => word.chars().map(|letter| KeyCode::Char(letter).into()).collect(),
    }
}

/// Shift is ignored, as the character shows it already. So is Ctrl with Alt, which is how AltGr arrives.
pub(super) fn key_name(key: KeyEvent) -> Option<String> {
    let held = (key.modifiers.contains(KeyModifiers::CONTROL), key.modifiers.contains(KeyModifiers::ALT));
    match (key.code, held, NAMED_KEYS.iter().find(|named| named.0 == key.code)) {
        (_, _, Some((_, name))) => Some((*name).to_owned()),
        (KeyCode::Char(letter), (true, false), _) => Some(format!("Ctrl-{}", letter.to_ascii_uppercase())),
        (KeyCode::Char(letter), (false, false) | (true, true), _) => Some(letter.to_string()),
        _ => None,
    }
}

/// Whether to read Alt with a key as Esc and then that key, since terminals send both alike.
/// Only the input line uses Alt, to move and delete by words.
pub(super) fn is_esc_and_key(key: KeyEvent, is_typing: bool) -> bool {
    let edits_words = is_typing && matches!(key.code, KeyCode::Char('b' | 'd' | 'f'));
    key.modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT
        && key.is_press()
        && matches!(key.code, KeyCode::Char(_))
        && !edits_words
}
