//! Whatever is done to a valid input, the result is an error or a suite that everything can work on.
//!
//! The tests of reports and of the recorder's stream lie with their readers. `WHYTEST_FUZZ` multiplies the cases.

mod corruption;
mod project;
mod saved;

pub(crate) use corruption::{corrupted, corruptions, swapped, swaps};

use crate::model::suite::Suite;
use crate::store;
use crate::tui::Headless;
use crate::util::text::is_unprintable;

pub(crate) fn cases(usual: u32) -> u32 {
    usual * std::env::var("WHYTEST_FUZZ").map_or(1, |times| times.parse().unwrap())
}

pub(crate) fn assert_opens_again(suite: &Suite) {
    let mut saved = Vec::new();
    store::write(suite, &mut saved).unwrap();
    let again = store::read("saved", &saved[..]).unwrap();
    assert_eq!((again.suite.tests.len(), again.warnings), (suite.tests.len(), vec![]));
}

pub(crate) fn assert_usable(suite: Suite) {
    assert_opens_again(&suite);
    let mut explorer = Headless::new(suite, 100, 30);
    for keys in
        ["Space", "Tab Enter Esc", "p End", "2", "3 End", "6", "1 ] ] Tab Enter", "6 ] Enter", "4 Enter Z"]
    {
        assert!(!explorer.press(keys).screen().contains(|c| c != '\n' && is_unprintable(c)));
    }
}

pub(crate) fn assert_helps(message: &str, name: &str) {
    assert!(message.starts_with(name) && message.contains("\n  ") && !message.contains('\x1b'), "{message}");
}
