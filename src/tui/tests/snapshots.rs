//! A picture of each view. Review changes with `cargo insta review`.

use insta::assert_snapshot;

use super::demo;

#[test]
fn impact() {
    assert_snapshot!("impact_small", demo("worked-example -c H", 80, 24).screen());
    assert_snapshot!("impact_real", demo("toolz -c getter", 120, 36).press("Down [ [").screen());
}

#[test]
fn grammar() {
    assert_snapshot!("grammar_whole", demo("three-traces", 120, 36).press("Space 2").screen());
    assert_snapshot!("grammar_neighbourhood", demo("toolz", 120, 36).press("Space 2").screen());
}

#[test]
fn ranking() {
    assert_snapshot!("ranking_matrix", demo("worked-example -c H", 80, 24).press("3 Right Down").screen());
    assert_snapshot!("ranking_real", demo("toolz", 120, 36).press("3 : 12 Enter").screen());
}

#[test]
fn styles() {
    let mut explorer = demo("worked-example -c H", 80, 16);
    assert_snapshot!(format!("{:?}", explorer.press("3 Right").buffer));
}

#[test]
fn details() {
    assert_snapshot!("why_tail", demo("toolz", 120, 36).press(": 170 Enter Enter Enter").screen());
    assert_snapshot!("compare", demo("toolz", 120, 36).press("5").screen());
    assert_snapshot!("matrix", demo("worked-example", 80, 24).press("6 t").screen());
    assert_snapshot!("matrix_real", demo("toolz", 120, 36).press("6").screen());
    assert_snapshot!("options", demo("worked-example", 80, 24).press("o Down Down Down Right").screen());
}

#[test]
fn lessons() {
    assert_snapshot!("sequitur", demo("three-traces", 120, 36).press("2 p n n n").screen());
    assert_snapshot!("search", demo("three-traces", 120, 36).press("Space p n n n n").screen());
}
