import pytest

from solver_dagster.core.errors import BadInput
from solver_dagster.languages.rust.crate import CrateRules

MANIFEST = """
[package]
edition = "2021"

[lints.rust]
unsafe_code = "forbid"

[lints.clippy]
cast_sign_loss = "allow"
pedantic = { level = "deny", priority = -1 }
"""


def test_an_empty_repository_gets_the_defaults():
    assert CrateRules.read({}.get) == CrateRules(edition="2024")


@pytest.mark.parametrize("saved", [MANIFEST, "\ufeff" + MANIFEST.replace("\n", "\r\n")])
def test_rules_come_from_the_repositorys_files(saved):
    files = {
        "Cargo.toml": saved,
        "src/lib.rs": '//! Docs\n#![doc = "warn"]\n// #![deny(a)]\n#![deny(missing_docs)]\n',
        ".rustfmt.toml": "hard_tabs = true",
    }
    assert CrateRules.read(files.get) == CrateRules(
        edition="2021",
        lint_flags=(
            "--deny=clippy::pedantic",
            "--forbid=unsafe_code",
            "--allow=clippy::cast_sign_loss",
        ),
        crate_attributes=("#![deny(missing_docs)]",),
        rustfmt_toml="hard_tabs = true",
    )


def test_a_package_can_inherit_from_its_workspace():
    manifest = """
        package.edition.workspace = true
        lints.workspace = true
        workspace.package.edition = "2018"
        workspace.lints.rust.unused = "warn"
    """
    rules = CrateRules.read({"Cargo.toml": manifest}.get)
    assert (rules.edition, rules.lint_flags) == ("2018", ("--warn=unused",))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Cargo.toml", "[package"),
        ("Cargo.toml", 'package.edition = "2030"'),
        ("Cargo.toml", 'lints.rust.unused = "loud"'),
        ("Cargo.toml", "lints = 3"),
        ("clippy.toml", "= 1"),
    ],
)
def test_a_broken_file_is_named(name, text):
    with pytest.raises(BadInput, match=f"Mend {name}"):
        CrateRules.read({name: text}.get)
