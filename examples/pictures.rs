//! Makes the README's picture and its animation again: `cargo run --example pictures`.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

const COLUMNS: u16 = 100;
const ROWS: u16 = 28;
/// The keys that lead to each frame, and the seconds for which it shows.
const SCENES: [(&str, f32); 12] = [
    ("", 3.0),
    ("Down", 1.5),
    ("Up ] ]", 2.5),
    ("2", 3.0),
    ("3", 1.5),
    ("Right", 1.2),
    ("Right", 1.2),
    ("Right", 1.2),
    ("End", 2.0),
    (": 2 Enter", 3.5),
    ("5", 3.0),
    ("7", 3.0),
];

fn main() -> Result<()> {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    let mut explorer = whytest::headless(&["demo"], COLUMNS, ROWS)?;
    let first = explorer.picture();
    std::fs::write(assets.join("explorer.svg"), &first)?;

    // The frames lie in one picture with the size of the first, and take turns to be displayed.
    let (mut film, total) =
        (first[..=first.find('>').unwrap_or(0)].to_owned(), SCENES.iter().map(|scene| scene.1).sum::<f32>());
    let mut start = 0.0;
    for (keys, seconds) in SCENES {
        let times = format!("0;{:.3};{:.3}", start / total, (start + seconds) / total);
        write!(
            film,
            r#"<g display="{}"><animate attributeName="display" values="none;inline;none" keyTimes="{times}" dur="{total}s" calcMode="discrete" repeatCount="indefinite"/>{}</g>"#,
            if start == 0.0 { "inline" } else { "none" },
            explorer.press(keys).picture()
        )?;
        start += seconds;
    }
    Ok(std::fs::write(assets.join("explorer-tour.svg"), film + "</svg>\n")?)
}
