//! The JSON Schema of datasets, in the hands of a real validator.

use super::Project;

const VALIDATE: &str = "import json, sys, jsonschema
schema = json.load(open('schema.json'))
for path in sys.argv[1:]:
    jsonschema.validate(json.load(open(path, encoding='utf-8')), schema)
";

#[test]
#[ignore = "needs Python with pytest and jsonschema"]
fn the_schema_takes_what_whytest_writes_and_refuses_what_it_refuses() {
    let test = "import subprocess, pytest\ndef test_a(): subprocess.run(['true']), open('check.py')\n";
    let project = Project::new(&[
        ("check.py", VALIDATE),
        ("m.py", "def f(): pass\n"),
        ("test_m.py", &format!("import m\n{test}")),
    ]);
    project.record("");
    project.text(concat!(
        "$W schema > schema.json && $W export > own.json && $PY check.py own.json '",
        env!("CARGO_MANIFEST_DIR"),
        "'/demo-data/*.json"
    ));
    project.write(
        "d.json",
        r#"{"$schema": "schema.json", "version": 1, "tests": [{"id": "t", "seconds": null}]}"#,
    );
    assert_eq!(project.text("$PY check.py d.json && $W export d.json 2>&1 >/dev/null"), "");
    for tests in
        [r#"[{"trace": "A"}]"#, r#"[{"id": "t", "seconds": -1}]"#, r#"[{"id": "t", "trace": [-3]}]"#, "{}"]
    {
        project.write("d.json", &format!(r#"{{"version": 1, "tests": {tests}}}"#));
        project.fails("$PY check.py d.json", 1, "ValidationError");
        project.fails("$W export d.json", 2, "d.json");
    }
}
