"""Folders as plain values."""

import os


def make(root, files):
    root.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if text.startswith("-> "):
            (root / name).symlink_to(text[3:])
        else:
            (root / name).write_text(text)
    return root


def contents(root):
    """Every entry, with a file's mode and a link's target."""
    found = {}
    for parent, folders, files in os.walk(root):
        for path in (root / parent / name for name in folders + files):
            if path.is_symlink():
                value = f"-> {path.readlink()}"
            else:
                value = None if path.is_dir() else (path.stat().st_mode, path.read_bytes())
            found[str(path.relative_to(root))] = value
    return found
