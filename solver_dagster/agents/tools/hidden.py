"""What a folder keeps from a model: credentials, git's own files and the product's state."""

import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from posixpath import dirname
from typing import Self
from unicodedata import normalize

from pathspec import GitIgnoreSpec

from solver_dagster.core.config.workspace import STATE_NAME
from solver_dagster.core.text import short_line

GIT = ".git"
IS_HIDDEN = "is hidden, because it may hold credentials"

_DATA = r"\.(txt|json|ya?ml|toml|ini|cfg|conf|xml|properties|csv|xlsx?|ods|pickle)"
_BEFORE = r"([^/]*[-_. ])?"
_CREDENTIAL_NAMES = (
    r"[.#]+env(rc)?([^a-z/][^/]*)?|env\.(local|dev|development|staging|prod|production)",
    r"[^/]+\.(env|p8|p12|pfx|jks|keystore|ppk|kdbx|keytab|ovpn|tfvars(\.json)?|tfstate|kubeconfig)",
    r"id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[._]netrc|kubeconfig|rclone\.conf|wp-config\.php",
    r"\.(npmrc|pypirc|pgpass|my\.cnf|s3cfg|boto|dockercfg|htpasswd|gitcookies|smbcredentials)",
    r"\.(flaskenv|dev\.vars|renviron|databrickscfg|terraformrc|mcp\.json|yarnrc\.yml|\w+_history)",
    r"(auth|local\.settings|\.docker/config)\.json|(gh/hosts|\.dbt/profiles)\.yml",
    r"(client_secret|service[-_]?account)[^/]*\.json|([^/]*accesskeys|rootkey)\.csv",
    rf"{_BEFORE}(credentials|secrets|passwords)(([-_. ][^/]*)?{_DATA}|\.(sh|md|docx))?",
    rf"{_BEFORE}((credential|secret|token|api[-_]?keys?)({_DATA})?|password(\.txt)?)",
    rf"(secrets|credentials)/(.+/)?([^/.]+|[^/]+{_DATA})",
    r"(\.(ssh|aws|azure|kube|gnupg|envs|secrets|password-store)|\.config/gcloud)/.+",
)
_COPY = r"(~|\.(bak|backup|old|orig|save|swp|local|\d+))*"
_CREDENTIAL_PATH = re.compile(rf"(^|/)({'|'.join(_CREDENTIAL_NAMES)}){_COPY}\Z", re.IGNORECASE)

_PRIVATE_KEY = re.compile(
    rb"-----BEGIN [A-Z0-9 ]{,30}PRIVATE KEY[A-Z ]{,6}-----(\s|\\[rn]){1,40}\w[\w+/:-]{5}"
    rb"|PuTTY-User-Key-File-\d:|AGE-SECRET-KEY-1[A-Z0-9]{20}"
)
# In git's settings, any name before the @ may be a token. Elsewhere it has to look like one.
_ADDRESS_WITH_TOKEN = re.compile(
    rb'^[ \t]*(\[url "|(push)?url[ \t]*=[ \t]*)https?://[^/\s@]+@'
    rb"|https?://([^/\s@:]{,99}:)?(?=[\w-]{,99}\d)[\w-]{20,300}(:[\w-]{,99})?@",
    re.MULTILINE,
)
_KEY_SUFFIXES = (".pem", ".key")
_LARGEST_KEY_FILE = 32_000
_LARGEST_PEM_FILE = 2_000_000
_NAMED_IN_A_NOTICE = 20


@dataclass(frozen=True)
class Hidden:
    """Paths are relative to the folder. Until `found_among` has run, only names count."""

    reveal: tuple[str, ...] = ()
    """.gitignore patterns for the files that only look like credentials."""
    state: Path | None = None
    """Where the product's state really is, since `.solver` may be a link."""
    credentials: frozenset[str] = frozenset()
    repositories: frozenset[str] = frozenset()
    """Each `.git`, and each bare repository."""
    states: frozenset[str] = frozenset()

    @property
    def paths(self) -> list[str]:
        return sorted(self.credentials | self.repositories | self.states)

    def is_off_limits(self, path: str) -> bool:
        """Whether it is, or lies in, a repository's own files or the product's state."""
        above = ""
        for name in path.split("/"):
            above += name
            if (
                name.lower() in (GIT, STATE_NAME)
                or above in self.repositories
                or above in self.states
            ):
                return True
            above += "/"
        return "" in self.repositories

    def hides(self, path: str) -> bool:
        """Whether an entry that exists is left out of the folder."""
        return path in self.credentials or self.is_off_limits(path)

    def credentials_below(self, top: str) -> list[str]:
        """Named from `top`, which is empty or ends in a slash."""
        return [path.removeprefix(top) for path in self.credentials if path.startswith(top)]

    def is_credential(self, path: str) -> bool:
        """For a file, which need not exist."""
        return path in self.credentials or (
            bool(_CREDENTIAL_PATH.search(path)) and not self._is_revealed(path)
        )

    def was_credential(self, path: str) -> bool:
        """For a file in a repository's history, of which only the name is at hand."""
        is_named_as_key = path.lower().endswith(_KEY_SUFFIXES) and not self._is_revealed(path)
        return is_named_as_key or self.is_credential(path)

    def shown_part(self, patch: str) -> str:
        """Git's patch without the files that hold credentials on either side of it."""

        def is_shown(part: str) -> bool:
            paths = re.findall(r'^(?:---|\+\+\+) "?[ab]/(.*?)"?\t?$', part, re.MULTILINE)
            lines = re.sub(r"(?m)^[-+ ]", "", part).encode()
            return not (any(map(self.was_credential, paths)) or _shows_credentials(lines))

        return "".join(filter(is_shown, re.split(r"(?m)^(?=diff --git )", patch)))

    def found_among(self, root: Path, entries: Iterable[tuple[str, os.stat_result]]) -> Self:
        """With what the folder holds now, including credentials under an ordinary name."""
        credentials: set[str] = set()
        repositories: set[str] = set()
        states = set(target_inside(root, self.state) if self.state else ())
        hard_links: dict[tuple[int, int], set[str]] = {}
        for path, status in entries:
            parent, _, name = path.rpartition("/")
            if name.lower() in (GIT, STATE_NAME):
                (repositories if name.lower() == GIT else states).add(path)
            elif name == "HEAD" and all((root / parent / d).is_dir() for d in ("objects", "refs")):
                repositories.add(parent)
            elif stat.S_ISREG(status.st_mode):
                if self._holds_credentials(root, path, status.st_size):
                    credentials.add(path)
                if status.st_nlink > 1:
                    hard_links.setdefault((status.st_dev, status.st_ino), set()).add(path)
            elif self.is_credential(path) and os.path.isfile(root / path):  # noqa: PTH113
                credentials.update(target_inside(root, root / path))  # A link's target.
        credentials.update(*(names for names in hard_links.values() if names & credentials))
        found = replace(self, repositories=frozenset(repositories), states=frozenset(states))

        def outermost(paths: Iterable[str]) -> frozenset[str]:
            return frozenset(p for p in paths if not (p and found.is_off_limits(dirname(p))))

        return replace(
            self,
            credentials=outermost(path for path in credentials if not self._is_revealed(path)),
            repositories=outermost(repositories),
            states=outermost(states),
        )

    def _is_revealed(self, path: str) -> bool:
        return self._revealed.match_file(normalize("NFC", path).lower())

    def _holds_credentials(self, root: Path, path: str, size: int) -> bool:
        if _CREDENTIAL_PATH.search(path):
            return True
        is_named_as_key, content = path.lower().endswith(_KEY_SUFFIXES), b""
        if is_named_as_key or size <= _LARGEST_KEY_FILE:
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            with suppress(OSError), os.fdopen(os.open(root / path, flags), "rb", 0) as file:
                content = file.read(min(size, _LARGEST_PEM_FILE)) or b""
        content = content.replace(b"\0", b"")  # So that UTF-16 counts.
        if is_named_as_key:  # A list of certificates is public, and a zip is Keynote's slides.
            return b"PRIVATE KEY" in content or not re.search(
                rb"\APK\x03|BEGIN (CERT|PUBLIC)", content
            )
        return _shows_credentials(content)

    @cached_property
    def _revealed(self) -> GitIgnoreSpec:
        return GitIgnoreSpec.from_lines(normalize("NFC", it).lower() for it in self.reveal)


def notice_of(credentials: Iterable[str]) -> str:
    """What a model is told about these files. Empty if there are none."""
    paths = sorted(credentials, key=lambda path: (path.count("/"), path))
    names = ", ".join(short_line(path, 120) for path in paths[:_NAMED_IN_A_NOTICE])
    if (more := len(paths) - _NAMED_IN_A_NOTICE) > 0:
        names += f" and {more:,} more"
    return names and (
        "These files exist, and are hidden from you and from all commands because they may hold "
        f"credentials: {names}. A person can list one under `reveal`."
    )


def _shows_credentials(content: bytes) -> bool:
    return bool(_PRIVATE_KEY.search(content) or _ADDRESS_WITH_TOKEN.search(content))


def target_inside(root: Path, path: Path) -> list[str]:
    """Where `path` leads, unless that is outside `root`."""
    real = Path(os.path.realpath(path))
    return [str(real.relative_to(root))] if real.is_relative_to(root) else []
