import pytest

from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.hidden import Hidden, notice_of

CERTIFICATE = "-----BEGIN CERTIFICATE-----\nMIIBszCCAVmg\n-----END CERTIFICATE-----\n"
KEY = "-----BEGIN RSA PRIVATE KEY-----\r\nMIIEpAIBAAKC\r\n-----END RSA PRIVATE KEY-----\r\n"


@pytest.mark.parametrize(
    "path",
    [
        *(
            ".env",
            "a/b/.ENV",
            ".env.production",
            ".env copy",
            ".envrc",
            "..env.swp",
            "prod.env.bak",
        ),
        *("id_rsa", "#.env#", "bank.p12", ".netrc", ".npmrc", ".git-credentials", ".pgpass"),
        *("home/.aws/config", ".ssh/known/host", ".docker/config.json", ".config/gh/hosts.yml"),
        *("credentials.json", ".streamlit/secrets.toml", "secrets/database", "Bank passwords.xlsx"),
        *("credentials (1).json", "secrets.prod.yaml", "secrets/prod/db.yaml", "token.pickle"),
        *("client_secret_1.json", "terraform.tfstate.backup", "api_key.txt", ".bash_history"),
    ],
)
def test_a_usual_name_is_enough(path):
    assert Hidden().is_credential(path)
    assert not Hidden(reveal=(f"/{path}",)).is_credential(path)


@pytest.mark.parametrize(
    "path",
    [
        *("env.py", ".environment", ".env/bin/python", "vite.env.d.ts", "id_rsa.pub", "keys.csv"),
        *("locales/password.json", "password-reset.txt", "lib/secrets.py"),
        *("token.rs", "tokens.json", "credentials/login.py", "secrets/mod.rs", "secretary.txt"),
    ],
)
def test_a_similar_name_is_not(path):
    assert not Hidden().is_credential(path)


@pytest.mark.parametrize(
    ("name", "content", "is_hidden"),
    [
        ("deploy", KEY.encode(), True),
        ("deploy.txt", KEY.encode("utf-16"), True),
        ("project-1f2e.json", b'{"key": "-----BEGIN PRIVATE KEY-----\\nMIIEvQIB\\n"}', True),
        (".gitmodules", b"[submodule]\n\turl = https://a1b2@example.com/part.git\n", True),
        ("site.pem", (CERTIFICATE * 1000 + KEY).encode(), True),
        (".gitmodules", b"[submodule]\n\turl = ssh://git@example.com/part.git\n", False),
        ("site.key", b"0123", True),
        ("requirements.txt", b"git+https://me:a1" + b"b" * 30 + b"@example.com/a.git", True),
        ("README", b"Set it to https://user:password@example.com", False),
        ("Q3.key", b"PK\x03\x04slides", False),
        ("roots.pem", CERTIFICATE.encode() * 1000, False),
        ("parse.py", b'START = "-----BEGIN PRIVATE KEY-----"\nlength = 64\n', False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_content_counts_under_any_name(tmp_path, name, content, is_hidden):
    (tmp_path / name).write_bytes(content)
    assert Folder(tmp_path).searched().hidden.is_credential(name) == is_hidden


def test_a_notice_names_the_nearest_files_and_counts_the_rest():
    notice = notice_of([*(f"deep/{number}.key" for number in range(30)), "z\n.env"])
    assert ": z .env, deep/0.key" in notice
    assert ("and 11 more" in notice, notice_of([])) == (True, "")
