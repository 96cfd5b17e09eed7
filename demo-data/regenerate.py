"""Records and seeds checkout/, runs its example edit, and writes the two files that the demo embeds.

It needs pytest and git. With --check, it writes nothing, and fails unless they are current.
WHYTEST may name a binary that is already built.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CARGO_RUN = ["cargo", "run", "--quiet", "--locked", "--manifest-path", str(HERE.parent / "Cargo.toml"), "--"]
WHYTEST = [os.environ["WHYTEST"]] if "WHYTEST" in os.environ else CARGO_RUN
FAULTS = 48
# Made up, and marked as examples in the dataset.
PAST_FAULTS = {
    "shop/coupons.py::Coupon.discount": [
        "A large coupon made the total negative",
        "An expired coupon was honoured",
        "The rate was taken off twice",
    ],
    "shop/money.py::divide": ["Half a cent was rounded to even"],
    "shop/money.py::allocate": ["Splitting in three lost a cent", "A free item divided by zero"],
    "shop/tax.py::tax_on": ["The discount was taxed", "Books were taxed at the standard rate"],
    "shop/shipping.py::shipping_fee": ["Shipping abroad was free"],
    "shop/catalog.py::Catalog.reserve": ["The last item could not be bought"],
}
# These differ between runs, machines or versions of pytest. A digest only repeats its source.
UNSTEADY = {"seconds", "seconds_saved", "ran_at", "digest", "output", "text", "libraries"}


def whytest(folder: Path, *arguments: str, exit_code: int = 0) -> str:
    done = subprocess.run([*WHYTEST, *arguments], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != exit_code:
        sys.exit(f"whytest {arguments[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def add_examples(dataset: dict[str, Any]) -> None:
    methods = {method["id"]: method for method in dataset["methods"]}
    for method, texts in PAST_FAULTS.items():
        entries = enumerate(texts, 1)
        methods[method]["history"] = [{"kind": "example", "id": str(n), "text": text} for n, text in entries]


def drop_surroundings(dataset: dict[str, Any]) -> None:
    """What Python itself asks of the machine differs between its versions, and says nothing of the shop."""
    dataset["setups"] = [work for work in dataset["setups"] if not work["id"].startswith("library ")]
    for work in dataset["setups"]:
        work.pop("inputs", None)


def generate(scratch: Path) -> dict[str, str]:
    folder, data = scratch / "checkout", scratch / "checkout.json"
    shutil.copytree(HERE / "checkout", folder)
    pytest = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider"]
    whytest(folder, "record", "--", *pytest)
    whytest(folder, "seed", "--count", str(FAULTS))
    dataset = json.loads(whytest(folder, "export"))
    add_examples(dataset)
    data.write_text(json.dumps(dataset), "utf-8")
    whytest(folder, "import", str(data), "-o", ".whytest")
    drop_surroundings(dataset)
    data.write_text(json.dumps(dataset | {"recording": {"command": ["pytest"]}}), "utf-8")
    exported = whytest(folder, "export", str(data))
    subprocess.run(["git", "apply", HERE / "checkout-edit.diff"], cwd=folder, check=True)
    run = whytest(folder, "run", "--strategy=dynamic", "--format=jsonl", exit_code=1)
    return {"checkout.json": exported, "checkout-run.jsonl": run}


def steady(name: str, text: str) -> list[Any]:
    def kept(entry: dict[str, Any]) -> dict[str, Any]:
        is_example = entry.get("kind") == "example"
        return {key: value for key, value in entry.items() if is_example or key not in UNSTEADY}

    documents = text.splitlines() if name.endswith(".jsonl") else [text]
    return [json.loads(document, object_hook=kept) for document in documents]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        files = generate(Path(scratch))
    for name, text in files.items():
        if "--check" not in sys.argv:
            (HERE / name).write_text(text, "utf-8")
        elif steady(name, text) != steady(name, (HERE / name).read_text("utf-8")):
            sys.exit(f"{name} is out of date. Run: python demo-data/regenerate.py")


if __name__ == "__main__":
    main()
