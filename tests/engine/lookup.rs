//! From a name as a person types it to a method or a test.

use serde_json::json;
use whytest::Suite;

use crate::support::{assert_mentions, suite};

fn shop() -> Suite {
    let methods = [
        ("shop/cart.py::Cart.total", "shop/cart.py", [10, 30]),
        ("shop/cart.py::Cart.total.<locals>.tax", "shop/cart.py", [12, 14]),
        ("shop/cart.py::Cart.subtotal", "shop/cart.py", [40, 45]),
        ("shop/order.py::Order.total", "shop/order.py", [5, 9]),
        ("old/order.py::place", "old/order.py", [8, 20]),
        ("Stats.max(int,int)", "Stats.java", [1, 3]),
        ("place", "main.py", [1, 2]),
    ];
    let methods = methods.map(|(id, file, lines)| json!({"id": id, "file": file, "lines": lines}));
    let tests = ["a.py::test_sum", "b.py::test_sum", "b.py::test_tax[0.5]"].map(|id| json!({"id": id}));
    suite(&json!({"version": 1, "methods": methods, "tests": tests}).to_string())
}

#[test]
fn a_method_is_found_by_id_ending_or_line() {
    let cases = [
        ("shop/cart.py::Cart.total", "shop/cart.py::Cart.total"),
        ("cart.py::Cart.total", "shop/cart.py::Cart.total"),
        ("Cart.total", "shop/cart.py::Cart.total"),
        ("subtotal", "shop/cart.py::Cart.subtotal"),
        ("total.tax", "shop/cart.py::Cart.total.<locals>.tax"),
        ("max(int,int)", "Stats.max(int,int)"),
        ("place", "place"),
        ("shop/cart.py:10", "shop/cart.py::Cart.total"),
        ("cart.py:30", "shop/cart.py::Cart.total"),
        ("cart.py:13", "shop/cart.py::Cart.total.<locals>.tax"),
        ("./shop/order.py:8", "shop/order.py::Order.total"),
        (r"C:\src\shop\order.py:8", "shop/order.py::Order.total"),
    ];
    let suite = shop();
    for (name, id) in cases {
        assert_eq!(suite.method_id(suite.find_method(name).unwrap()), id, "{name}");
    }
}

#[test]
fn an_ambiguous_or_unknown_name_lists_candidates() {
    let cases: [(&str, &[&str]); 7] = [
        ("total", &["fits 2 methods", "Cart.total", "Order.total"]),
        ("order.py:8", &["fits 2 methods", "Order.total", "old/order.py::place"]),
        ("art.total", &["no method is named", "Cart.total"]),
        ("Cart.totla", &["no method is named", "are:\n  shop/cart.py::Cart.total"]),
        ("cart.py:38", &["line 38", "are:\n  shop/cart.py::Cart.subtotal (lines 40-45)"]),
        ("art.py:10", &["no method is named"]),
        ("subtotal,place", &["no method is named"]),
    ];
    let suite = shop();
    for (name, parts) in cases {
        assert_mentions(&suite.find_method(name).unwrap_err().to_string(), parts);
    }
}

#[test]
fn odd_names_get_a_printable_error() {
    let suite = shop();
    for name in ["", " ", ":", ":1", "cart.py:99999999999", "é漢", "\x1b[2J", &"a".repeat(10_000)] {
        let message = suite.find_method(name).unwrap_err().to_string();
        assert!(message.starts_with("no method is named") && message.len() < 1000, "{message}");
        assert!(!message.contains('\x1b'));
    }
}

#[test]
fn a_test_is_found_by_id_or_ending() {
    let suite = shop();
    assert_eq!(suite.test_id(suite.find_test("test_tax[0.5]").unwrap()), "b.py::test_tax[0.5]");
    let ambiguous = suite.find_test("test_sum").unwrap_err().to_string();
    assert_mentions(&ambiguous, &["fits 2 tests", "a.py::test_sum", "b.py::test_sum"]);
}

#[test]
fn a_dataset_without_methods_says_so() {
    let error = suite(r#"{"version": 1, "tests": []}"#).find_method("A").unwrap_err();
    assert_mentions(&error.to_string(), &["the dataset has none"]);
}
